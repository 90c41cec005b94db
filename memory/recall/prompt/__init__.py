"""The text that `context` gives a model: what goes into it, and how it is worded."""
