"""Search over one namespace. `searcher.Searcher` is the way in."""
