"""Search over one namespace.

`index` holds every version of every row, in `ledgers` and a `corpus`; `view` is one position of
it. A search reads its `query`, and `filters` the view. `ranking` then gathers `evidence`, picks
`candidates` into a `pool`, tests their `relevance` and orders them: episodes by their
`episode_features` and `weights`, then a `shortlist` of them by `networks`; `fading` comes last.

A prompt starts from the same evidence. Its `selection` takes the turns with high `needs`, and
their `sequels`.
"""
