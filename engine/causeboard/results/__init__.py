"""What a method found, read at any α."""
