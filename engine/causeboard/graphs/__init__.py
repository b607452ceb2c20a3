"""Methods that find the whole graph."""
