"""What operators do with a home: watch it, check it, replay it, copy it and back it up."""
