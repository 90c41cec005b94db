"""From saved episodes to their claims: the queue, and what the extractor is shown."""
