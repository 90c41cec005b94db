"""What a message does: the act of each sentence, and the parts that are not the speaker's own."""
