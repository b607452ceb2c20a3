"""Methods that find the direct causes of one column."""
