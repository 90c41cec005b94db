"""What memory holds on a question, as text for a prompt."""

import re
from collections.abc import Iterator, Mapping

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.search.selection import Choice, Selection, select
from ...graph.snapshot import Snapshot
from ..engine import Engine
from ..lists.questions import list_for
from ..records.reading import found
from ..search.labels import Labels
from ..search.recall import Question, fading_of
from ..search.searching import if_nothing_known
from ..summaries.answers import Answer
from ..summaries.results import Context, Recalled
from ..summaries.turns import Turn, load_turns
from ..totals.totals import total_for
from . import excerpts
from .page import COMPUTED, PROFILE, RECORDS, Line, Page
from .tokens import estimate_tokens

_TOKENS_A_TURN = 40
_TURNS = range(20, 201)
_PROFILE_LINES = 6
_RECORDS = 10
_BESIDE_AN_ANSWER = 0.9
_PAST = re.compile(
    r"\b(?:did|was|were|had|used to|before|previous(?:ly)?|former(?:ly)?|earlier|old|ago|ever"
    r"|original(?:ly)?|history|chang(?:ed|es)|why)\b",
    re.IGNORECASE,
)


def context(
    engine: Engine,
    snapshot: Snapshot,
    as_of: int,
    query: str,
    labels: Labels,
    entity: str | None,
    max_tokens: int,
) -> Context:
    limit = min(max(max_tokens // _TOKENS_A_TURN, _TURNS[0]), _TURNS[-1])
    question = Question(
        text=query,
        position=snapshot.position,
        as_of=as_of,
        top_k=limit,
        ended=True,  # An outdated fact leads to what replaced it.
        scheduled=False,
        kinds=frozenset(),
        category=None,
        entity=entity,
        fading=fading_of(engine.settings),
        for_prompt=True,
        **vars(labels),
    )
    selection, notices = engine.recall.ask(
        snapshot.namespace,
        question,
        lambda weighed: select(weighed, snapshot, as_of, question.fading, limit),
    )
    asked = engine, snapshot, as_of, query, labels, entity
    answer = total_for(*asked) or list_for(*asked)
    evidence = selection and _Evidence(selection, _turns(snapshot, selection, as_of), query)
    page = Page(from_micros(as_of), evidence and evidence.me(), max_tokens)
    if answer:
        _add_answer(page, answer)
    # A record has none of the labels.
    if entity is None and labels == Labels(None, None, {}):
        for record in found(engine, snapshot, query, as_of, as_of, _RECORDS):
            citation = Recalled(kind="record", id=record.id, sources=record.sources)
            page.add([Line(RECORDS, record.text, citation, (record.type, record.id))])
    if evidence:
        evidence.fill(page, answer)
    text, cited = page.written()
    return Context(
        position=snapshot.position,
        as_of=from_micros(as_of),
        text=text,
        tokens=estimate_tokens(text),
        memories=cited,
        truncated=page.truncated,
        notices=notices + if_nothing_known(engine, snapshot),
    )


def _add_answer(page: Page, answer: Answer) -> None:
    def line(text: str, sources: list[str], place: int) -> Line:
        return Line(COMPUTED, text, Recalled(kind="computed", id="", sources=sources), place)

    if page.add([line(answer.summary, list(answer.sources), 0)]):
        for place, item in enumerate(answer.items, 1):
            page.add([line(f"{item.text} (said {item.said})", list(item.sources), place)])


def _turns(snapshot: Snapshot, selection: Selection, as_of: int) -> dict[str, Turn]:
    wanted = {*selection.bearings, *(e.before for e in selection.bearings.values() if e.before)}
    return load_turns(snapshot, wanted, as_of)


def _is_outdated(turn: Turn) -> bool:
    return any(each.is_outdated for each in turn.statements)


class _Evidence:
    """Decides which lines go on the page, and which only together."""

    def __init__(self, selection: Selection, turns: Mapping[str, Turn], query: str) -> None:
        self._selection = selection
        self._turns = turns
        self._choices = {choice.episode: choice for choice in selection.evidence}
        asked = selection.query
        is_past = _PAST.search(query) is not None
        self._wish = excerpts.Wish(frozenset(asked.terms), is_past, asked.asks_assistant)
        self._placed: set[str] = set()

    def me(self) -> str | None:
        spellings = (turn.episode.speaker or "" for turn in self._turns.values())
        return next((name for name in spellings if name_key(name) == self._selection.me), None)

    def fill(self, page: Page, answer: Answer | None) -> None:
        """The best evidence, the pinned facts, the other evidence, and then the profile."""
        evidence = self._selection.evidence
        if answer:  # Only a very close match can add to it.
            self._placed.update(answer.sources)
            evidence = [each for each in evidence if each.relevance >= _BESIDE_AN_ANSWER]
        profile = list(self._profile())
        pinned = [line for line, _, is_pinned in profile if is_pinned]
        for place, choice in enumerate(evidence):
            self._place(page, choice.episode)
            for line in pinned if place == 0 else ():
                page.add([line])
        for line in pinned:
            page.add([line])
        others = [
            line
            for line, episode, is_pinned in profile
            if not is_pinned and episode not in self._placed
        ]
        for line in others[:_PROFILE_LINES]:
            page.add([line])

    def _place(self, page: Page, episode: str) -> bool:
        """A turn goes on the page only after everything that corrects it. False if it is cut."""
        if episode in self._placed:
            return True
        self._placed.add(episode)
        lines = self._lines(episode)
        is_wanted = lines or _is_outdated(self._turns[episode])
        later = self._selection.bearings[episode].corrections if is_wanted else ()
        are_placed = [self._place(page, each) for each in later]
        if all(are_placed) and page.add(lines):
            return True
        self._placed.remove(episode)
        return False

    def _lines(self, episode: str) -> list[Line]:
        turn, bearings = self._turns[episode], self._selection.bearings[episode]
        choice = self._choices.get(episode, Choice(episode, 1, 0, []))
        if not bearings.is_quotable or not choice.need:
            return excerpts.facts_alone(
                turn, choice.facts, self._wish, parsed=not bearings.is_quotable
            )
        before = self._turns.get(bearings.before or "")
        if turn.episode.role == "assistant" and (
            bearings.is_orphan or (before and _is_outdated(before) and not self._wish.past)
        ):
            return []
        return excerpts.excerpt(turn, before, choice.facts, self._wish)

    def _profile(self) -> Iterator[tuple[Line, str, bool]]:
        for episode, _, _, facts in self._selection.profile:
            turn = self._turns[episode]
            for each in excerpts.lasting(turn, facts):
                later = (self._turns[id] for id in self._selection.bearings[episode].corrections)
                if each.fact.pinned or not any(excerpts.may_undo(one, each) for one in later):
                    yield excerpts.fact_line(turn, each, PROFILE), episode, bool(each.fact.pinned)
