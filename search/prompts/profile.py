"""Sorts the facts that hold into the sections of a profile."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...events.times import DAY_US
from ...graph.rows import FOREVER
from ...language.models.embedder import Vectors
from ..index.columns import Floats, Mask, among, mask_of
from ..index.strings import NONE
from ..index.view import View, about, spellings_of
from ..options import SearchSettings
from ..ranking.age import fact_adjustment, mentions

PREFERENCES = "preferences"

_RECENT_US = 90 * DAY_US
_ON_TOPIC_COSINE = 0.28
_NEWS = 30
_MAX_PHRASES = 16
_PHRASE_END = re.compile(r"[,;:.()/\n，、。；]|\b(?:and|or|such as|including)\b")


class ChosenFacts(NamedTuple):
    ids: list[str]
    omitted: int


class Outline(NamedTuple):
    lasting: ChosenFacts
    recent: ChosenFacts
    earlier_events: int
    buckets: dict[str, ChosenFacts]


def outline(
    view: View,
    as_of: int,
    entity: str | None,
    topics: Mapping[str, str],
    limit: int,
    settings: SearchSettings,
    embed: Callable[[Sequence[str]], Vectors],
) -> Outline:
    index, facts = view.index, view.index.facts
    holding = view.facts & (facts["valid_from"] <= as_of) & (as_of < facts["valid_to"])
    # What pages and mail say is no part of a profile.
    holding &= (facts["by_tool"] == 0) | (facts["pinned"] > 0)
    own = np.ones(len(holding), np.bool_)
    if entity is not None:
        holding &= about(view, entity)[0]
        own = among(facts["subject"], list(spellings_of(view, entity)))
    rows = np.flatnonzero(holding)
    told, standing = np.zeros(len(holding), np.int64), np.zeros(len(holding))
    told[rows] = mentions(view, rows, as_of)[0]
    standing[rows] = fact_adjustment(view, rows, as_of, settings)

    def in_category(name: str) -> Mask:
        return facts["category"] == index.labels.find(name)

    def choose(within: Mask, *keys: Mask | Floats) -> ChosenFacts:
        """The greatest keys first, then the last told."""
        rows = np.flatnonzero(within & holding)
        order = np.lexsort([key[rows] for key in (facts["id"], told, *reversed(keys))])
        best: list[int] = rows[order[::-1][:limit]].tolist()
        return ChosenFacts([facts.id_of(row) for row in best], len(rows) - len(best))

    pinned, by_user = facts["pinned"] > 0, facts["by_user"] > 0
    sure = ~mask_of(view.doubts(as_of)[0], len(holding))
    # Facts that an earlier extractor made of chatter come last.
    is_news = view.facts_of((index.episodes["news"] >= _NEWS) | (index.episodes["is_source"] > 0))
    preference = in_category("preference") & own
    dated = facts["happened_to"] < FOREVER
    event = (in_category("event") | dated) & ~pinned
    temporary = (facts["valid_to"] < FOREVER) & (facts["ended_by"] == NONE) & ~event & ~pinned
    # Counted back from the last thing told, so that after a long silence it shows where we were.
    recent_from = told[rows].max(initial=-FOREVER) - _RECENT_US
    recent = event & (np.where(dated, facts["happened_to"], told) > recent_from)

    buckets = {PREFERENCES: choose(preference, pinned, by_user, sure, is_news, standing)}
    for name, description in topics.items():
        fit = _fit(view, name, description, embed)
        members = (fit >= _ON_TOPIC_COSINE) | (preference & (name == PREFERENCES))
        buckets[name] = choose(members, pinned, own, by_user, sure, fit)
    lasting = pinned | ~(event | temporary | preference)
    is_personal = in_category("person")
    return Outline(
        lasting=choose(lasting, pinned, own, by_user, sure, is_news, is_personal, standing),
        recent=choose(recent | temporary, by_user, is_news),
        earlier_events=int(np.count_nonzero(holding & event & ~recent)),
        buckets=buckets,
    )


def _fit(
    view: View, name: str, description: str, embed: Callable[[Sequence[str]], Vectors]
) -> Floats:
    """How near each fact is to a topic. A description lists things, and one of them is enough."""
    parts = (name.replace("_", " "), *_PHRASE_END.split(description))
    phrases = [part.strip() for part in parts if part.strip()]
    texts = view.index.facts.texts
    meaning = texts.similarity(embed([f"{name}: {description}", *phrases[:_MAX_PHRASES]]))
    return meaning + _ON_TOPIC_COSINE * texts.holding_any(phrases)
