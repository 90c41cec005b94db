"""Finds the turns that may bear on a list in the index, and reads them as sentences."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, TypeVar

import numpy as np

from ...events.claims import Period
from ...events.times import from_micros, to_micros
from ...graph.rows import EpisodeRow, FactRow
from ...graph.search.columns import FOREVER, Mask, mask_of
from ...graph.search.entities import about
from ...graph.search.filters import offer
from ...graph.search.numbering import NONE
from ...graph.search.terms import terms
from ...graph.search.view import View
from ...graph.snapshot import Snapshot
from ...language.acts import acts_of, sentences_of
from ...language.borrowed import blanked, borrowed_spans
from ...language.dates import find_dates
from ..engine import Engine
from ..search.labels import Labels
from .entries import Sentence, Tally, words_of

T = TypeVar("T")

MAX_TURNS = 2_000
MAX_CHARACTERS = 400
_MAX_SENTENCES = 60
_SHORT_TERMS = 8
_MAX_AFTERTHOUGHTS = 12
_A_MOMENT, _A_DAY = 30 * 60 * 1_000_000, 86_400 * 1_000_000
_ORDER = re.compile(r"(?i)\b(?:(?:can|could|would) (?:yo)?u|please|pls|help me)\b")
_DATE_WORDS = {
    1: "today tonight",
    15: """tomorrow weekend monday tuesday wednesday thursday friday saturday sunday mon tue tues
    wed thu thurs fri sat sun""",
    62: "day week 1st 2nd 3rd 21st 22nd 23rd 31st " + " ".join(f"{n}th" for n in range(4, 31)),
    732: """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec christmas easter month appointment""",
}
"""For how many days after it was said a date with such a word may still lie ahead."""


class _Turn(NamedTuple):
    """Ids, or empty."""

    episode: str
    answers: str
    follows: str
    fact: str
    """One of its facts that lies ahead."""


@dataclass
class Reader:
    engine: Engine
    snapshot: Snapshot
    as_of: int
    labels: Labels
    entity: str | None
    is_cut: bool = False
    _read: dict[_Turn, list[Sentence]] = field(default_factory=dict[_Turn, list[Sentence]])

    def tally(self, core: Callable[[Sequence[Sentence]], Tally], *, dated: bool) -> Tally:
        """Reads the likely turns, and then those too that name what is still open."""
        first = self._sentences(dated, {})
        tally = core(first)
        left = [e for e in tally.entries[::-1] if e.is_open]
        words = {w: to_micros(e.said.at) for e in left for w in terms(e.text) if words_of(w)}
        if words and len(wider := self._sentences(dated, words)) != len(first):
            tally = core(wider)
        if (entity := self.entity) is not None:
            sources = self._look(lambda view: _ids(view, about(view, entity)[1]))
            tally.entries = [e for e in tally.entries if not sources.isdisjoint(e.sources)]
        return tally

    def _look(self, look: Callable[[View], T]) -> T:
        return self.engine.recall.look_up(self.snapshot.namespace, self.snapshot.position, look)

    def _sentences(self, dated: bool, words: Mapping[str, int]) -> list[Sentence]:
        turns = self._look(lambda view: self._turns(view, dated, words))
        new = [turn for turn in turns if turn not in self._read]
        ids = {id for turn in new for id in (turn.episode, turn.answers) if id}
        rows = {row.id: row for row in self.snapshot.having(EpisodeRow, "id", ids)}
        ids = {turn.fact for turn in new if turn.fact}
        facts = {row.id: row for row in self.snapshot.having(FactRow, "id", ids)}
        for turn in new:
            before = rows[turn.answers].text[-MAX_CHARACTERS:] if turn.answers else ""
            self._read[turn] = _split(
                rows[turn.episode], before, turn.follows, facts.get(turn.fact)
            )
        return [sentence for turn in turns for sentence in self._read[turn]]

    def _turns(self, view: View, dated: bool, words: Mapping[str, int]) -> list[_Turn]:
        index, cues, facts = view.index, view.index.episodes, view.index.facts
        offered, is_news = offer(view, self.labels), cues["news"] >= 20
        is_question = (cues["asks"] > 0) & (cues["by_user"] == 0)
        is_short = index.episode_texts.lengths.values <= _SHORT_TERMS
        naming = _holding(view, words)
        leading = naming & is_question
        stated: dict[int, int] = {}
        if dated:
            ahead = (facts["happened_to"] > self.as_of) & (facts["happened_to"] < FOREVER)
            ahead = (ahead | (facts["valid_from"] > self.as_of)) & (facts["ended_by"] == NONE)
            sources = view.sources_of_facts(ahead & offered.facts).tolist()
            stated = {view.source_episodes.item(s): view.source_facts.item(s) for s in sources}
            since = {t: self.as_of - n * _A_DAY for n, w in _DATE_WORDS.items() for t in terms(w)}
            leading |= _holding(view, since) & is_news
            leading[list(stated)] = True
            likely = leading | (naming & is_news)
        else:
            listing = _holding(view, dict.fromkeys(terms("list todo task remind"), -FOREVER))
            needing = _holding(view, dict.fromkeys(terms("need gotta low"), -FOREVER))
            leading |= (listing & (is_question | (cues["by_user"] > 0))) | (cues["task"] >= 25)
            likely = leading | (naming & is_news) | (cues["done"] >= 25) | (needing & is_news)
            likely |= is_short & (cues["change"] + cues["task"].astype(int) >= 30)

        rows = view.turns[(offered.episodes & (cues["at"] <= self.as_of))[view.turns]]
        by_user, at, threads = cues["by_user"][rows] > 0, cues["at"][rows], index.threads(rows)
        # A short reply takes its meaning from the turns before it.
        chosen, leading, short = likely[rows], leading[rows], is_short[rows]
        is_terse = by_user & (index.episode_texts.lengths.values[rows] <= _SHORT_TERMS // 2)
        for _ in range(_MAX_AFTERTHOUGHTS):
            replies = np.zeros_like(chosen)
            replies[1:] = leading[:-1] & short[1:]
            replies[2:] |= leading[:-2] & by_user[:-2] & short[2:]
            chosen, leading = chosen | replies, replies & is_terse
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


def _split(row: EpisodeRow, before: str, follows: str, fact: FactRow | None) -> list[Sentence]:
    at, text = (
        from_micros(row.at, row.offset_s),
        row.text[: _MAX_SENTENCES * MAX_CHARACTERS].replace("’", "'"),
    )
    if row.document:
        return []
    if fact and not find_dates(text, at):  # The date is a caller's.
        start = from_micros(fact.happened_from or fact.valid_from, row.offset_s)
        end = from_micros(fact.happened_to, row.offset_s) if fact.happened_to else None
        precision = fact.happened_precision or fact.valid_from_precision or "day"
        when = Period(start=start, end=end or start + timedelta(hours=1), precision=precision)
        return [Sentence(fact.text, acts_of(fact.text), at, row.id, row.speaker, when=when)]
    asked = " ".join(before[a:b] for a, b in sentences_of(before) if before[b - 1] == "?")
    text = re.sub(r"(?m)^ {0,4}\d{1,2}\. ", "- ", blanked(text, borrowed_spans(text)))
    parts = [text[a:b][:MAX_CHARACTERS] for a, b in sentences_of(text)[:_MAX_SENTENCES]]
    in_request = any(_ORDER.search(part) for part in parts)
    return [
        Sentence(p, acts_of(p), at, row.id, row.speaker, asked, follows, in_request) for p in parts
    ]


def _holding(view: View, words: Mapping[str, int]) -> Mask:
    """The episodes that hold one of the terms, and were said from its time on."""
    holding = mask_of([], len(view.episodes))
    for word, since in words.items():
        rows = view.index.episode_texts.counts(word)[0]
        holding[rows[view.index.episodes["at"][rows] >= since]] = True
    return holding


def _ids(view: View, episodes: Mask) -> set[str]:
    return set(map(view.index.episodes.id_of, np.flatnonzero(episodes).tolist()))
