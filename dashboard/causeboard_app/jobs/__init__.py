"""Work that runs in the background, with progress and Cancel."""
