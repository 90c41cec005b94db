"""The English of to-do lists, named lists and dated plans. Pure."""
