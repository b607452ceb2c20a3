"""Structural equation models, and scores against their true graphs."""
