"""What is derived on read: profiles, counts and context for a prompt."""
