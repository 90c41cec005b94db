"""Lists and upcoming plans, worked out from the turns that bear on them."""
