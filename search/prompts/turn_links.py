"""How turns bear on each other: the question before one, and the corrections after it."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...graph.rows import ClaimRow
from ...graph.snapshot import Snapshot
from ..index.columns import Floats, Ints, Mask, mask_of, places
from ..index.strings import NONE
from ..index.view import View
from ..ranking.shortlist import PAUSE_US

_CHANGES = 50
_CHANGES_AT_ONCE = 35
"""The percentages from which a turn is taken for a change, later on and in the very next turn."""
_FEW = 10
_SAME_MATTER, _AMONG_FEW = 0.45, 0.17
"""The cosine from which a change is about a turn, and how much less will do among few changes."""
_SHARED_NAME = 0.3
"""What a name in common adds to the cosine of two turns, if no others have it."""
_RARE = 3
_MAX_CORRECTIONS = 2
_MAX_NAMES = 32
_ROUNDS = 2
"""How often a correction is looked at for corrections of its own."""
SHORT_TERMS = 12


class TurnLinks(NamedTuple):
    is_quotable: bool
    """False if it was said later, states a forgotten fact, or has left its document."""
    before: str | None
    """The turn that it answers: a question, or for an assistant any turn of the user."""
    is_orphan: bool
    """Whether it answers a turn that cannot be quoted, or an assistant's reply to such a turn."""
    corrections: list[str]
    doubted_by: list[str]
    """The latest turn to put each of its facts in doubt."""


def may_correct(view: View, rows: Ints, most_terms: int) -> Mask:
    """Whether each turn reads like a quick correction of the speaker's turn before it."""
    episodes, lengths = view.index.episodes, view.index.episodes.texts.lengths.values
    refers_back = episodes["refers_back"][rows]
    changes = (refers_back > 0) & (episodes["change"][rows] >= _CHANGES_AT_ONCE)
    changes |= (refers_back > 1) & (episodes["has_figure"][rows] > 0)
    return changes & (lengths[rows] <= most_terms)


def _shared_names(view: View, rows: Ints, others: Ints) -> Floats:
    """For each pair of turns, how rare the names are that both hold, up to 1."""
    index, mentions = view.index, view.index.mentions
    sources = view.sources_of_episodes(mask_of(rows, len(view.episodes)))
    facts = index.facts["id"].take(view.source_facts.take(sources))
    found = np.flatnonzero(mask_of(facts, index.facts.ids.size).take(mentions["fact"]))
    found = found[(mentions["since"][found] <= view.position)]
    found = found[view.position < mentions["until"][found]]
    names = set(mentions["name"][found].tolist()) - set(index.episodes["speaker"][rows].tolist())
    held = [index.episodes.texts.holding(index.names.key(n)) for n in sorted(names)[:_MAX_NAMES]]
    held = [each for each in held if len(each) > 1]
    if not held:
        return np.zeros((len(rows), len(others)))
    holders, name = np.concatenate(held), np.repeat(np.arange(len(held)), list(map(len, held)))
    counts = view.episodes[holders] & (index.episodes["by_user"][holders] > 0)
    rarity = _RARE / np.maximum(np.bincount(name, counts), _RARE)

    def table(turns: Ints) -> Floats:
        order, holds = turns.argsort(), np.zeros((len(turns), len(held)))
        pairs, spots = places(turns[order], holders)
        holds[order[spots], name[pairs]] = 1
        return holds

    return np.minimum(table(rows) * rarity @ table(others).T, 1)


def turn_links(
    view: View, snapshot: Snapshot, rows: list[int], said: Mask, as_of: int
) -> dict[str, TurnLinks]:
    """Of the turns, and of those that correct them. `said` are the turns that may be quoted."""
    episodes = view.index.episodes
    changes = np.flatnonzero(said & (episodes["change"] >= _CHANGES))
    facts, doubters = view.doubts(as_of)
    doubts = facts[said[doubters]], doubters[said[doubters]]
    found: dict[int, TurnLinks] = {}
    for rounds_left in range(_ROUNDS, -1, -1):
        if not rows:
            break
        own = np.array(rows)
        before, is_orphan, quick = _in_conversation(view, own, said)
        corrections: list[list[int]] = [[] for _ in rows]
        if rounds_left:
            closing, later = _closing(view, snapshot, own, as_of), _later(view, own, changes)
            corrections = [closing[row] + quick[n] + later[n] for n, row in enumerate(rows)]
        doubting = _doubting(view, own, doubts) if rounds_left else {}
        for n, row in enumerate(rows):
            found[row] = TurnLinks(
                is_quotable=bool(said[row]),
                before=episodes.id_of(before[n]) if before[n] >= 0 and not is_orphan[n] else None,
                is_orphan=is_orphan[n],
                corrections=list(map(episodes.id_of, dict.fromkeys(corrections[n]))),
                doubted_by=list(map(episodes.id_of, dict.fromkeys(doubting.get(row, ())))),
            )
        rows = sorted(set(chain(*corrections, *doubting.values())) - found.keys())
    return {episodes.id_of(row): each for row, each in found.items()}


def _closing(view: View, snapshot: Snapshot, rows: Ints, as_of: int) -> dict[int, list[int]]:
    """For each turn, the others that have closed one of its facts."""
    facts, episodes = view.index.facts, view.index.episodes
    sources = view.sources_of_episodes(mask_of(rows, len(view.episodes)))
    stated = view.source_facts.take(sources)
    is_closed = (facts["ended_by"][stated] != NONE) & (facts["valid_to"][stated] <= as_of)
    claims = list(map(facts.ids.key, facts["ended_by"][stated[is_closed]].tolist()))
    said_in = {claim.id: claim.episode for claim in snapshot.having(ClaimRow, "id", set(claims))}
    closing: dict[int, list[int]] = defaultdict(list)
    for row, claim in zip(view.source_episodes[sources[is_closed]].tolist(), claims, strict=True):
        if said_in.get(claim):  # An edit may close a fact with no turn behind it.
            number = np.array([episodes.ids.find(said_in[claim])])
            closing[row].append(episodes.rows_of(number, view.position).item())
    return closing


def _doubting(view: View, rows: Ints, doubts: tuple[Ints, Ints]) -> dict[int, list[int]]:
    """For each turn, the latest to doubt each of its facts."""
    doubting: dict[int, list[int]] = defaultdict(list)
    if len(doubts[0]):
        sources = view.sources_of_episodes(mask_of(rows, len(view.episodes)))
        facts, stating = view.source_facts[sources], view.source_episodes[sources]
        own = mask_of(facts, len(view.facts))[doubts[0]]
        latest = dict(zip(doubts[0][own].tolist(), doubts[1][own].tolist(), strict=True))
        for fact, row in zip(facts.tolist(), stating.tolist(), strict=True):
            doubting[row] += [latest[fact]] if fact in latest else []
    return doubting


def _later(view: View, rows: Ints, changes: Ints) -> list[list[int]]:
    """For each turn, the later changes that are most like it."""
    if not len(changes):
        return [[] for _ in rows]
    at, arrival = view.index.episodes["at"], view.index.episodes["arrival"]
    texts, names = view.index.episodes.texts, _shared_names(view, rows, changes)
    meanings = texts.likeness(rows, changes)
    if meanings.any():
        # A habit of speech makes all of someone's turns alike, so only the excess counts.
        usual = meanings.sum(axis=1, keepdims=True) / (len(changes) + _FEW)
        fits = meanings - usual + _SHARED_NAME * names
    else:
        fits = names
    fits *= np.where(
        at[changes] == at[rows, None],
        arrival[changes] > arrival[rows, None],
        at[changes] > at[rows, None],
    )
    least = _SAME_MATTER - _AMONG_FEW * _FEW / (len(changes) + _FEW)
    fitting = (np.flatnonzero(fit >= least) for fit in fits)
    return [
        changes[some[np.argsort(-fit[some])[:_MAX_CORRECTIONS]]].tolist()
        for fit, some in zip(fits, fitting, strict=True)
    ]


def _in_conversation(
    view: View, rows: Ints, said: Mask
) -> tuple[list[int], list[bool], list[list[int]]]:
    """For each turn: the one that it answers or -1, whether that is out of reach, and the
    speaker's next turn if it is a quick correction."""
    index, episodes, turns = view.index, view.index.episodes, view.turns
    spots = np.flatnonzero(mask_of(rows, len(view.episodes)).take(turns))
    spots = spots[turns[spots].argsort()][rows.argsort().argsort()]

    def neighbours(step: int) -> tuple[Ints, Mask, Mask]:
        others, threads = turns.take(spots + step, mode="clip"), index.threads(rows)
        near = (spots + step >= 0) & (spots + step < len(turns))
        near &= index.threads(others) == threads
        near &= abs(episodes["at"][others] - episodes["at"][rows]) < PAUSE_US
        same = episodes["speaker"][others] == episodes["speaker"][rows]
        same &= episodes["by_user"][others] == episodes["by_user"][rows]
        return others, near & same, near & ~same

    before, _, replies = neighbours(-1)
    replies &= (episodes["asks"][before] > 0) | (episodes["by_user"][rows] == 0)
    own_before, is_own, _ = neighbours(-2)
    is_echo = is_own & ~said[own_before] & (episodes["by_user"][before] == 0)
    is_orphan = replies & (~said[before] | is_echo)
    (first, goes_on, is_answered), (second, resumes, _) = neighbours(1), neighbours(2)
    own = np.where(goes_on, first, second)
    corrects = (goes_on | (is_answered & resumes)) & said[own]
    corrects &= may_correct(view, own, SHORT_TERMS)
    corrections = [
        [row] * is_one for row, is_one in zip(own.tolist(), corrects.tolist(), strict=True)
    ]
    return np.where(replies, before, -1).tolist(), is_orphan.tolist(), corrections
