"""The rows that are about one entity, under any of its names."""

from collections.abc import Iterable

import numpy as np

from ...events.claims import name_key
from .columns import Mask, mask_of
from .corpus import Corpus
from .view import View
from .words import terms


def spellings_of(view: View, name: str) -> set[int]:
    """The numbers of an entity's names, or none if the view knows no such entity."""
    number = view.index.names.get(name_key(name))
    return view.spellings(number) if number is not None and view.names[number] else set()


def about(view: View, name: str) -> tuple[Mask, Mask]:
    """The facts that name the entity, and the episodes that state those, name it or are its own
    turns. A name that is no known entity is looked for as words."""
    index, spellings = view.index, spellings_of(view, name)
    keys = [index.names.keys_by_number[number] for number in spellings] or [name]
    # The extra place is where the -1 of an unnamed speaker lands.
    is_name = mask_of(list(spellings), len(index.names) + 1)
    facts = mask_of(view.mention_facts[is_name[view.mention_names]], len(view.facts))
    facts |= is_name[index.facts["subject"]] if spellings else spelling_out(index.fact_texts, keys)
    episodes = is_name[index.episodes["speaker"]] | spelling_out(index.episode_texts, keys)
    return facts, episodes | view.episodes_of(facts)


def spelling_out(texts: Corpus, phrases: Iterable[str]) -> Mask:
    """The rows that hold every word of one of the phrases."""
    size = len(texts.lengths.values)
    holding = mask_of([], size)
    for phrase in phrases:
        if words := terms(phrase):
            holding |= np.all([mask_of(texts.counts(word)[0], size) for word in words], axis=0)
    return holding
