"""Which turns' lines go on the page, in which order of need, and which only together."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from ....events.claims import name_key
from ....graph.snapshot import Snapshot
from ....search.prompts.selection import TurnSelection
from ..turns import RecalledTurn, load_turns
from . import excerpts
from .lines import doubters, fact_line
from .page import PROFILE, Line, Page
from .sentences import Wish, opens_bare, sentences_in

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
        selection: TurnSelection,
        counted: Collection[str],
    ) -> None:
        """`counted` are the turns behind a computed answer, which are not shown again."""
        self._selection, self._links = selection, selection.links
        least = _BESIDE_AN_ANSWER if counted else 0
        self._choices = {e.episode: e for e in selection.evidence if e.relevance >= least}
        replied = (each.before for each in self._links.values() if each.before)
        self._turns = load_turns(snapshot, {*self._links, *replied}, as_of)
        self._reasons = doubters(each for turn in self._turns.values() for each in turn.statements)
        self._owed: list[str] = []
        """The reasons for the doubts that are marked on the page, until they are placed."""
        asked = selection.query
        self._wish = Wish(frozenset(asked.terms), bool(_PAST.search(query)), asked.asks.assistant)
        self._counted = frozenset(counted)
        self._quoted = set(counted)

    @property
    def me(self) -> str | None:
        """The only user's name, as they spell it."""
        names = (turn.episode.speaker or "" for turn in self._turns.values())
        return next((name for name in names if name_key(name) == self._selection.me), None)

    def fill(self, page: Page) -> None:
        """The best evidence, the pinned facts, the other evidence, and then the profile. The
        reasons for the doubts of each group follow it, so that they take no room from it."""
        choices = iter(self._choices.values())
        for choice in islice(choices, 1):
            self._place(page, choice.episode, with_words=choice.need > 0)
        self._add_reasons(page)
        for turn, facts in self._profile():
            pinned = (e for e in turn.statements if e.fact.pinned and e.fact.id in facts)
            for each in pinned:
                self._write(page, turn.episode.id, [fact_line(turn, each, PROFILE)])
        self._add_reasons(page)
        for choice in choices:
            self._place(page, choice.episode, with_words=choice.need > 0)
        self._add_reasons(page)
        lasting = (
            (turn, each)
            for turn, facts in self._profile()
            if turn.episode.id not in self._quoted
            for each in excerpts.lasting(
                turn, sentences_in(turn, self._selection.text_cache), facts
            )
            # A taste in doubt is not worth two lines. An allergy is.
            if each.fact.category != "preference"
            or not (each.doubts or self._links[turn.episode.id].corrections)
        )
        for turn, each in islice(lasting, _PROFILE_LINES):
            self._add(page, turn.episode.id, [fact_line(turn, each, PROFILE)])
        self._add_reasons(page)
        page.truncated |= self._selection.is_cut

    def _place(self, page: Page, episode: str, *, with_words: bool) -> bool:
        """False if the turn is cut."""
        if episode in self._quoted:
            return True
        if with_words:
            self._quoted.add(episode)
        lines = self._lines(episode, with_words)
        if not (lines or self._is_outdated(episode)) or self._add(page, episode, lines):
            return True
        self._quoted.discard(episode)
        return False

    def _add(self, page: Page, episode: str, lines: list[Line]) -> bool:
        """A turn's lines go on the page only after everything that corrects it."""
        later = self._links[episode].corrections
        are_placed = [self._place(page, each, with_words=True) for each in later]
        return all(are_placed) and self._write(page, episode, lines)

    def _write(self, page: Page, episode: str, lines: list[Line]) -> bool:
        if is_added := page.add(lines):
            marked = {each for line in lines for each in line.doubted_by}
            self._owed += [each for each in self._links[episode].doubted_by if each in marked]
        return is_added

    def _add_reasons(self, page: Page) -> None:
        """A doubted fact has its mark, and so stays even if the reason does not fit. A reason
        brings reasons of its own only if the question needs it too: guesses must not chain."""
        for each in self._owed:
            owed = len(self._owed)
            self._place(page, each, with_words=True)
            if each not in self._choices:
                del self._owed[owed:]
        self._owed.clear()

    def _lines(self, episode: str, with_words: bool) -> list[Line]:
        turn, links = self._turns[episode], self._links[episode]
        facts = self._choices[episode].facts if episode in self._choices else ()
        has_left = turn.episode.valid_to is not None  # Another chunk has its facts now.
        if (not with_words) if links.is_quotable else has_left:
            return excerpts.facts_alone(turn, (), facts, self._wish)
        sentences = sentences_in(turn, self._selection.text_cache)
        if not links.is_quotable:
            return excerpts.facts_alone(turn, sentences, facts, self._wish)
        before = self._turns.get(links.before or "")
        if turn.episode.role == "assistant":
            is_stale = before and self._is_outdated(before.episode.id) and not self._wish.past
            if links.is_orphan or is_stale or links.before in self._counted:
                return []
            before = None if links.before in self._quoted else before
        elif links.is_orphan and len(sentences) == 1 and opens_bare(sentences):
            return []
        return excerpts.excerpt(
            turn, sentences, before, facts, self._wish, episode in self._reasons
        )

    def _is_outdated(self, episode: str) -> bool:
        return any(each.is_outdated for each in self._turns[episode].statements)

    def _profile(self) -> Iterator[tuple[RecalledTurn, list[str]]]:
        return ((self._turns[each.episode], each.facts) for each in self._selection.profile)
