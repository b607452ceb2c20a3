"""Example tables and the logo, which travel in the wheel."""
