"""Users' files, read as people save them, and exports written where they ask."""
