"""Files to passages: a reader for each format, and one way of cutting what they read."""
