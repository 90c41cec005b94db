"""What is believed: the stores, time-filtered reads and the search index."""
