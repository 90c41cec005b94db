"""To-do lists, named lists and upcoming plans, worked out from the words that were said."""
