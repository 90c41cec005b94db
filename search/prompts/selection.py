"""Which turns a prompt needs: those that answer a question, and what was said of them later."""

from typing import NamedTuple

import numpy as np

from ...graph.rows import FOREVER
from ...graph.snapshot import Snapshot
from ..index.columns import Floats, greatest
from ..index.strings import NONE
from ..index.texts import TextCache
from ..index.view import View
from ..options import SearchSettings
from ..ranking.filters import Offered
from ..ranking.query import ParsedQuery
from ..ranking.relevance import ANSWERS, fact_strength
from ..ranking.shortlist import Shortlist
from .turn_links import TurnLinks, turn_links
from .usefulness import usefulness

_FACT_SPREAD = 3
_LASTING = 0.4
_PINNED = 10
"""More than any other fact can score for the profile."""
_PROFILE_FACTS = 12


class ChosenTurn(NamedTuple):
    episode: str
    need: float
    """The chance that the question needs its words."""
    relevance: float
    facts: list[str]
    """Those of its facts that answer the question, or that belong in the profile."""


class TurnSelection(NamedTuple):
    query: ParsedQuery
    evidence: list[ChosenTurn]
    """The most needed first."""
    is_cut: bool
    """Whether more turns were needed than the limit allows."""
    profile: list[ChosenTurn]
    links: dict[str, TurnLinks]
    """Of those turns, and of the turns that correct them."""
    me: str | None
    """The name of the user, as a key, if only one has spoken."""
    text_cache: TextCache


def select(
    shortlist: Shortlist, settings: SearchSettings, snapshot: Snapshot, limit: int
) -> TurnSelection:
    view, offered, as_of = shortlist.view, shortlist.offered, shortlist.query.as_of
    episodes = view.index.episodes
    said = offered.episodes & (episodes["at"] <= as_of) & (as_of < episodes["ends"])
    chatting = said & (episodes["by_user"] > 0) & (episodes["is_source"] == 0)
    speakers = episodes["speaker"][chatting & (episodes["speaker"] != NONE)]
    is_alone = len(speakers) > 0 and speakers.min() == speakers.max()
    needs = usefulness(shortlist, settings)
    evidence = _evidence(shortlist, needs, limit)
    profile = _profile(view, offered, as_of)
    return TurnSelection(
        shortlist.query,
        list(evidence.values()),
        0 < limit < int(np.count_nonzero(needs)),
        list(profile.values()),
        turn_links(view, snapshot, list(evidence | profile), said, as_of),
        view.index.names.key(speakers.item(0)) if is_alone else None,
        view.index.text_cache,
    )


def _evidence(shortlist: Shortlist, need: Floats, limit: int) -> dict[int, ChosenTurn]:
    """By row: the turns that are needed, and then those that state a fact which answers."""
    facts, episodes = shortlist.facts, shortlist.episodes
    strength = fact_strength(facts, facts.offered) * (facts.relevance >= ANSWERS)
    relevance = facts.relevance * (strength > max(strength.max(initial=0) - _FACT_SPREAD, 0))
    by_facts = shortlist.best_fact(relevance)
    places = np.flatnonzero((need > 0) | (by_facts > 0))
    order = np.lexsort((-episodes["at"][places], -by_facts[places], -need[places]))
    chosen = {
        place: ChosenTurn(
            episodes.id_of(place), need.item(place), episodes.relevance.item(place), []
        )
        for place in places[order[:limit]].tolist()
    }
    for source in np.flatnonzero(relevance[shortlist.source_facts]):
        if choice := chosen.get(shortlist.source_episodes.item(source)):
            choice.facts.append(facts.id_of(shortlist.source_facts.item(source)))
    return {episodes.rows.item(place): choice for place, choice in chosen.items()}


def _profile(view: View, offered: Offered, as_of: int) -> dict[int, ChosenTurn]:
    """By row: the turns that state a pinned fact, and those likeliest to state a lasting one."""
    facts, episodes = view.index.facts, view.index.episodes
    pinned = facts["pinned"] > 0
    lasts = (facts["by_user"] > 0) & (facts["happened_to"] == FOREVER)
    lasts &= (facts["valid_to"] == FOREVER) | (facts["ended_by"] != NONE)
    lasts &= facts["category"] != view.index.labels.find("event")
    sources = view.sources_of_facts(offered.facts & offered.holding & (pinned | lasts))
    fact, episode = view.source_facts.take(sources), view.source_episodes.take(sources)
    speaker, subject = episodes["speaker"].take(episode), facts["subject"].take(fact)
    is_own = subject == np.where(speaker == NONE, view.index.names.find("user"), speaker)
    is_person = facts["category"].take(fact) == view.index.labels.find("person")
    lasting = episodes["lasting"].take(episode) / 100
    is_single = facts["is_single"].take(fact) > 0
    scores = (is_single | (lasting >= _LASTING)) * (
        1 + lasting + 2 * is_own + is_single + 0.5 * is_person
    )
    if np.count_nonzero(scores) > _PROFILE_FACTS:  # A few of many others' facts tell nothing.
        scores *= is_own
    scores += _PINNED * pinned.take(fact)
    count = _PROFILE_FACTS + int(np.count_nonzero(scores >= _PINNED))
    best, at = greatest(scores, count, episodes["at"].take(episode)), episodes["at"].take(episode)
    chosen: dict[int, ChosenTurn] = {}
    for source in best[np.lexsort((-at[best], -scores[best]))].tolist():
        row = episode.item(source)
        choice = chosen.setdefault(row, ChosenTurn(episodes.id_of(row), 0, 0, []))
        choice.facts.append(facts.id_of(fact.item(source)))
    return chosen
