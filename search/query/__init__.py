"""What a search asks: the question as read, the entities that it names, and its filters."""
