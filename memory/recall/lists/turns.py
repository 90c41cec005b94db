"""Finds the turns that may bear on a list in the index, and reads them as sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from ....events.claims import Period
from ....events.times import DAY_US, from_micros, to_micros
from ....graph.rows import FOREVER, EpisodeRow, FactRow
from ....language.dates import find_dates
from ....language.discourse.borrowed import blanked, borrowed_spans
from ....language.english.sentences import sentences_of
from ....language.lists.entries import MAX_CHARACTERS, Entry, ListSentence, sentences, terms_of
from ....language.lists.openings import TODO
from ....search.index.columns import Mask
from ....search.index.strings import NONE
from ....search.index.view import View, about
from ....search.ranking.filters import offer
from ...views.rows import turn_of
from ..inquiry import Inquiry

MAX_TURNS = 2_000
_SHORT_TERMS = 4
_A_MOMENT = 30 * 60 * 1_000_000


class _Turn(NamedTuple):
    """Ids, or empty."""

    episode: str
    answers: str
    follows: str
    fact: str
    """One of its facts that lies ahead."""


@dataclass
class ListReader:
    inquiry: Inquiry
    dated: bool
    """Whether it looks for plans, or for the items of lists."""
    is_cut: bool = False
    _read: dict[_Turn, list[ListSentence]] = field(default_factory=dict[_Turn, list[ListSentence]])

    def entries(self, core: Callable[[Sequence[ListSentence]], list[Entry]]) -> list[Entry]:
        """Reads the likely turns, and then those too that name what is still open."""
        first = self._sentences([])
        entries = core(first)
        wider = self._sentences([entry for entry in entries if entry.is_open])
        entries = entries if len(wider) == len(first) else core(wider)
        if (entity := self.inquiry.entity) is None:
            return entries
        sources = self.inquiry.look_up(lambda view: _ids(view, about(view, entity)[1]))
        return [entry for entry in entries if not sources.isdisjoint(entry.sources)]

    def _sentences(self, left: list[Entry]) -> list[ListSentence]:
        turns = self.inquiry.look_up(lambda view: self._turns(view, left))
        new = [turn for turn in turns if turn not in self._read]
        ids = {id for turn in new for id in (turn.episode, turn.answers) if id}
        rows = {row.id: row for row in self.inquiry.snapshot.having(EpisodeRow, "id", ids)}
        ids = {turn.fact for turn in new if turn.fact}
        facts = {row.id: row for row in self.inquiry.snapshot.having(FactRow, "id", ids)}
        for turn in new:
            before = rows[turn.answers].text[-MAX_CHARACTERS:] if turn.answers else ""
            self._read[turn] = _split(
                rows[turn.episode], before, turn.follows, facts.get(turn.fact)
            )
        return [sentence for turn in turns for sentence in self._read[turn]]

    def _turns(self, view: View, left: list[Entry]) -> list[_Turn]:
        cues, facts, offered = (
            view.index.episodes,
            view.index.facts,
            offer(view, self.inquiry.labels),
        )
        stated: dict[int, int] = {}
        if self.dated:
            ahead = (facts["happened_to"] > self.inquiry.as_of) & (facts["happened_to"] < FOREVER)
            ahead = (ahead | (facts["valid_from"] > self.inquiry.as_of)) & (
                facts["ended_by"] == NONE
            )
            sources = view.sources_of_facts(ahead & offered.facts).tolist()
            stated = {view.source_episodes.item(s): view.source_facts.item(s) for s in sources}
            opens = cues["at"] + cues["ahead"].astype(np.int64) ** 2 * DAY_US > self.inquiry.as_of
            opens[list(stated)] = True
        else:
            opens = cues["lists"] > 0
        is_short = view.index.episodes.texts.lengths.values <= _SHORT_TERMS
        naming = _naming(view, left, is_short)
        likely = opens | naming | ((cues["done"] >= 30) & (not self.dated))

        rows = view.turns[(offered.episodes & (cues["at"] <= self.inquiry.as_of))[view.turns]]
        by_user, at, threads = cues["by_user"][rows] > 0, cues["at"][rows], view.index.threads(rows)
        # A reply takes its meaning from the turns before it.
        chosen, opens, is_short = likely[rows], opens[rows], is_short[rows]
        chosen[1:] |= (opens & ~by_user)[:-1] | ((opens | (chosen & ~by_user))[:-1] & is_short[1:])
        chosen[2:] |= (opens & by_user)[:-2] & is_short[2:]
        places = np.flatnonzero(chosen & by_user)
        places = places[np.lexsort((cues["arrival"][rows[places]], at[places]))]
        self.is_cut = len(places) > MAX_TURNS

        def turn(place: int) -> _Turn:
            row = rows.item(place)
            before = {
                by_user.item(other): cues.id_of(rows.item(other))
                for other in range(max(place - 2, 0), place)
                if threads[other] == threads[place] and at[place] - at[other] < _A_MOMENT
            }
            answers = "" if by_user[place - 1] else before.get(False, "")
            fact = facts.id_of(stated[row]) if row in stated else ""
            return _Turn(cues.id_of(row), answers, before.get(True, ""), fact)

        return list(map(turn, places[-MAX_TURNS:].tolist()))


def _split(row: EpisodeRow, before: str, follows: str, fact: FactRow | None) -> list[ListSentence]:
    at, text = from_micros(row.at, row.offset_s), row.text[:MAX_CHARACTERS].replace("’", "'")
    if row.document:
        return []
    if fact and not find_dates(text, at):  # The date is a caller's.
        start = from_micros(fact.happened_from or fact.valid_from, row.offset_s)
        end = from_micros(fact.happened_to, row.offset_s) if fact.happened_to else None
        precision = fact.happened_precision or fact.valid_from_precision or "day"
        when = Period(start=start, end=end or start + timedelta(hours=1), precision=precision)
        return [each._replace(when=when) for each in sentences(turn_of(row), fact.text)]
    asked = " ".join(before[a:b] for a, b in sentences_of(before) if before[b - 1] == "?")
    return sentences(turn_of(row), blanked(text, borrowed_spans(text)), asked, follows)


def _ids(view: View, episodes: Mask) -> set[str]:
    return set(map(view.index.episodes.id_of, np.flatnonzero(episodes).tolist()))


def _naming(view: View, entries: list[Entry], is_short: Mask) -> Mask:
    """The later turns that name one of the entries. One word will do in a likely closing."""
    cues, naming = view.index.episodes, np.zeros_like(is_short)
    may_tell = is_short | (cues["news"] >= 25) | ((cues["asks"] > 0) & (cues["by_user"] == 0))
    may_end = cues["change"] + cues["done"].astype(int) >= 20
    for entry in entries:
        held = np.zeros(len(naming), np.int64)
        for term in (term for word in entry.words for term in terms_of(word)):
            held[view.index.episodes.texts.counts(term)[0]] += 1
        # A task's words ("plan", "call") are in much else that is said.
        one_will_do = is_short & may_end if entry.list_name == TODO else is_short | may_end
        is_named = (one_will_do & (held > 0)) | (may_tell & (held > 1)) | (held >= len(entry.words))
        naming |= is_named & (cues["at"] >= to_micros(entry.said.at))
    return naming
