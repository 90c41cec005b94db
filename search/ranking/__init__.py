"""From a question to ranked results.

A search parses its `query`, and `filters` the rows. It measures their `signals`, takes the best
into a `shortlist` and tests their `relevance`. `scores` orders them, by `weights` and `age`.
`records` are ranked apart, by keywords alone.
"""
