"""Files to frames, and frames to the numeric table that every method shares."""
