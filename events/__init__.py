"""What happened: event types, their encoding and the log."""
