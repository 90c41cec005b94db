"""Search over one namespace. `searcher.Searcher` is the way in.

`index/` holds every version of every row, and `vectors/` gives its texts their vectors.
`ranking/` finds and orders the rows that answer a question, and `prompts/` chooses from the same
rows what a prompt or a profile shows.
"""
