"""The vectors of texts: the models, their cache, and how they reach an index."""
