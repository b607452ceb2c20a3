"""Numerical building blocks. They work on arrays and know nothing of files or results."""
