"""Facts, episodes and edits as callers see them."""
