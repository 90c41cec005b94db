"""What the grammar knows of particular nouns, verbs and names."""
