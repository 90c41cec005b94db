"""A namespace to read and commit to, and the episodes that go into it. It imports no feature."""
