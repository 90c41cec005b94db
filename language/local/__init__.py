"""Reads turns with a small network on this machine, and no key.

A turn is cut into `passages`. The `network` finds the assertions in each, `wording` and `dates`
make claims of them, and `links` fits those to what is known. `extractor` runs the steps.
"""
