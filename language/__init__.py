"""Text to claims: dates, extractors and embeddings."""
