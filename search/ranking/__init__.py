"""From a question to ranked facts and episodes."""
