"""Search over one namespace: an in-memory index, the filters and the ranking."""
