"""Search: the request, each namespace's index, and the vectors that fill it."""
