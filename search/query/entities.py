"""The rows that are about one entity, under any of its names."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ...events.claims import name_key
from ...language.english.terms import terms
from ..index.columns import Ints, Mask, among, mask_of, places
from ..index.corpus import Corpus
from ..index.strings import UNKNOWN
from ..index.view import View


class About(NamedTuple):
    rows: Mask
    own: Mask
    """Where the entity is the fact's subject, or the episode's speaker."""


def spellings_of(view: View, name: str) -> set[int]:
    """The numbers of an entity's names, or none if the view knows no such entity."""
    number = view.index.names.find(name_key(name))
    return view.spellings(number) if number != UNKNOWN and view.knows(number) else set()


def about(view: View, name: str) -> tuple[Mask, Mask]:
    """The facts that name the entity, and the episodes that state those, name it or are its own
    turns. A name that is no known entity is looked for as words."""
    if spellings := spellings_of(view, name):
        facts, episodes = about_names(view, spellings, in_wording=False)
        return facts.rows, episodes.rows
    facts = spelling_out(view.index.fact_texts, [name])
    return facts, spelling_out(view.index.episode_texts, [name]) | view.episodes_of(facts)


def about_names(view: View, spellings: Collection[int], *, in_wording: bool) -> tuple[About, About]:
    """Of the facts and of the episodes. `in_wording` counts a fact whose words alone name it."""
    index, numbers = view.index, list(spellings)
    keys = [index.names.key(number) for number in numbers]
    subject = among(index.facts["subject"], numbers)
    facts = subject | spelling_out(index.fact_texts, keys if in_wording else [])
    facts[view.mentioning(numbers)] = True
    spoke = among(index.episodes["speaker"], numbers)
    episodes = spoke | spelling_out(index.episode_texts, keys) | view.episodes_of(facts)
    return About(facts, subject), About(episodes, spoke)


def spelling_out(texts: Corpus, phrases: Iterable[str]) -> Mask:
    """The rows that hold every word of one of the phrases."""
    rows = [holding(texts, phrase) for phrase in ("", *phrases)]
    return mask_of(np.concatenate(rows), len(texts.lengths))


def holding(texts: Corpus, phrase: str) -> Ints:
    """The rows that hold every word of the phrase, in order."""
    postings = sorted((texts.counts(word)[0] for word in terms(phrase)), key=len)
    rows = postings[0] if postings else np.zeros(0, np.int64)
    for others in postings[1:]:
        rows = rows[places(others, rows)[0]]
    return rows
