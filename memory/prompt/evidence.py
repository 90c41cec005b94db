"""Which turns' lines go on the page, in which order of need, and which only together."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from ...events.claims import name_key
from ...graph.search.selection import Selection
from ...graph.snapshot import Snapshot
from ..summaries.turns import load_turns
from . import excerpts
from .lines import fact_line
from .page import PROFILE, Line, Page
from .sentences import Wish, sentences_in

_PROFILE_LINES = 6
_BESIDE_AN_ANSWER = 0.9
"""Only a turn of this relevance can add to a computed answer."""
_PAST = re.compile(
    r"\b(?:did|was|were|had|used to|before|previous(?:ly)?|former(?:ly)?|earlier|old|ago|ever"
    r"|original(?:ly)?|history|chang(?:ed|es)|why)\b",
    re.IGNORECASE,
)


class Evidence:
    def __init__(
        self,
        snapshot: Snapshot,
        as_of: int,
        query: str,
        selection: Selection,
        counted: Collection[str],
    ) -> None:
        """`counted` are the turns behind a computed answer, which are not shown again."""
        self._selection, self._bearings = selection, selection.bearings
        least = _BESIDE_AN_ANSWER if counted else 0
        self._choices = {e.episode: e for e in selection.evidence if e.relevance >= least}
        replied = (each.before for each in self._bearings.values() if each.before)
        self._turns = load_turns(snapshot, {*self._bearings, *replied}, as_of)
        asked = selection.query
        self._wish = Wish(frozenset(asked.terms), bool(_PAST.search(query)), asked.asks_assistant)
        self._quoted = set(counted)

    @property
    def me(self) -> str | None:
        """The only user's name, as they spell it."""
        names = (turn.episode.speaker or "" for turn in self._turns.values())
        return next((name for name in names if name_key(name) == self._selection.me), None)

    def fill(self, page: Page) -> None:
        """The best evidence, the pinned facts, the other evidence, and then the profile."""
        choices = iter(self._choices.values())
        for choice in islice(choices, 1):
            self._place(page, choice.episode, with_words=choice.need > 0)
        for line in self._profile(pinned=True):
            page.add([line])
        for choice in choices:
            self._place(page, choice.episode, with_words=choice.need > 0)
        for line in islice(self._profile(pinned=False), _PROFILE_LINES):
            page.add([line])
        page.truncated |= self._selection.is_cut

    def _place(self, page: Page, episode: str, *, with_words: bool) -> bool:
        """A turn goes on the page only after everything that corrects it. False if it is cut."""
        if episode in self._quoted:
            return True
        if with_words:
            self._quoted.add(episode)
        lines = self._lines(episode, with_words)
        later = self._bearings[episode].corrections if lines or self._is_outdated(episode) else ()
        are_placed = [self._place(page, each, with_words=True) for each in later]
        if all(are_placed) and page.add(lines):
            return True
        self._quoted.discard(episode)
        return False

    def _lines(self, episode: str, with_words: bool) -> list[Line]:
        turn, bearings = self._turns[episode], self._bearings[episode]
        facts = self._choices[episode].facts if episode in self._choices else ()
        if bearings.is_quotable and not with_words:
            return excerpts.facts_alone(turn, (), facts, self._wish)
        sentences = sentences_in(turn, self._selection.memo)
        if not bearings.is_quotable:
            return excerpts.facts_alone(turn, sentences, facts, self._wish)
        is_stale = bearings.before and self._is_outdated(bearings.before) and not self._wish.past
        if turn.episode.role == "assistant" and (bearings.is_orphan or is_stale):
            return []
        before = self._turns.get(bearings.before or "")
        return excerpts.excerpt(turn, sentences, before, facts, self._wish)

    def _is_outdated(self, episode: str) -> bool:
        return any(each.is_outdated for each in self._turns[episode].statements)

    def _profile(self, *, pinned: bool) -> Iterator[Line]:
        for choice in self._selection.profile:
            turn = self._turns[choice.episode]
            later = [self._turns[each] for each in self._bearings[choice.episode].corrections]
            if pinned:
                found = (e for e in turn.statements if e.fact.pinned and e.fact.id in choice.facts)
            elif choice.episode not in self._quoted:
                found = (
                    each
                    for each in excerpts.lasting(
                        turn, sentences_in(turn, self._selection.memo), choice.facts
                    )
                    if not any(excerpts.may_undo(one, each) for one in later)
                )
            else:
                continue
            yield from (fact_line(turn, each, PROFILE) for each in found)
