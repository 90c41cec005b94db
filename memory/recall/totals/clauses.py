"""Cuts what was said into clauses that each tell of one event at most."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ....events.times import from_micros
from ....graph.rows import ClaimRow, EpisodeRow
from ....language.discourse.borrowed import blanked, borrowed_spans
from ....language.english.sentences import sentences_of
from ....language.totals.amounts import Figure, figures_in, measure_of, without_amounts, written_out
from ....language.totals.kinds import EMPTY_WORDS, kind_words
from ....language.totals.markers import BARE, MAX_CHARS
from ....language.totals.stances import PAST, subject_of
from ...core.episodes import CALLER

_MAX_SENTENCE_CHARS = 1_500
_BREAK = re.compile(
    r"; ?| ?[–—] ?| - |,? (?:but|so(?! far| much)|because|though|although|while|whereas|which) "
    r"|(?:, (?:and )?| and |: |,? then )(?=(?:(?:then|also|just|even|actually) )*"
    rf"(?:(?:I|we|it|that|he|she|they|like|especially)\b|{PAST}"
    rf"|(?:my \w+|(?-i:[A-Z]\w+)) (?:\w+ )?(?:{PAST}|was|cost)))|, (?=my |(?:can|could) you )",
    re.I,
)
_ITEM_BREAK = re.compile(r",? (?:and|plus|then|&|\+) |, (?!not )")
VERB = re.compile(rf"\b(?:{PAST}|(?:was|were|cost)\b)", re.I)
PASSED_OVER = re.compile(
    r"\b(?i:instead of|rather than|without|(?:down|up|reduced) from|after(?= an? \W\d)"
    r"|(?:(?<=, )|(?<=and )|(?<=but ))not) "
    r"(?:(?!(?:and|but|so|for|on|in|at|I|we|today|yesterday|last|this)\b)"
    r"(?:[^\s,;.(]|[.,](?=\d))+ ?){1,8}"
    r"|[$€£]?\b[\d.]{1,9}(?: \w+)? (?:off|cheaper|to go|(?:less|more) than)\b"
)
_NO_THING = EMPTY_WORDS | kind_words("set bill altogether lol ugh gone")
_ASKS_SUM = re.compile(r"\bhow much (?:was|were|did)(?: you \w+ (?:on|for))? ([^.?!]+)", re.I)
_RECEIPT = re.compile(r"(.{0,60}?\b(?:receipt[^:\n]{0,60}|order))[:\n](?s:.*)\btotal\b(.*)", re.I)


class Backing(NamedTuple):
    """A claim, and what became of it."""

    claim: ClaimRow
    fact: str
    is_undone: bool


@dataclass(frozen=True, eq=False)
class EventClause:
    episode: EpisodeRow
    span: tuple[int, int]
    """Of its sentence."""
    text: str
    subject: str = ""
    """Empty for the speaker."""
    lead: str = ""
    """The earlier words of its sentence, if they have no figure."""
    heading: str = ""
    """The last words of its turn before it that have no figure."""
    dated_by: str = ""
    """The words whose date it shares, unless it has its own."""
    is_item: bool = False
    """Whether it shares its verb with the clause before: "and a pen for $2"."""
    backings: Sequence[Backing] = ()
    """The claims that were read from its sentence."""
    claim: ClaimRow | None = None
    """If it is the sentence of a claim, and not the words that were said."""
    is_callers: bool = False

    @property
    def said(self) -> datetime:
        return from_micros(self.episode.at, self.episode.offset_s)

    @cached_property
    def meant(self) -> str:
        """Less what it passes over: "the bus instead of a taxi", "$35, not $30", "$5 off"."""
        return PASSED_OVER.sub("", self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.meant)

    @cached_property
    def backing(self) -> Backing | None:
        """The claim that has most of its words in this clause."""

        def share(backing: Backing) -> float:
            own = kind_words(f"{backing.claim.attribute.replace('_', ' ')} {backing.claim.value}")
            return len(own & kind_words(self.text)) / max(len(own), 1)

        best = max(self.backings, key=share, default=None)
        return best if best and (self.claim or share(best) >= 0.5) else None


def clauses_of(
    episode: EpisodeRow, asked: str, backings: Sequence[Backing], reader: str | None
) -> list[EventClause]:
    """The words of a user's turn are read anew. A caller or a model knows better than that, so
    beside their claims only a figure that they left out is. `asked` is the turn before."""
    is_own = episode.role == "user" and episode.document is None
    spoken = _spoken(episode, asked, backings) if is_own else []
    backings = [each for each in backings if each.fact]
    if is_own and (reader == "local" or not backings):
        return spoken
    claimed = [_claimed(episode, each, reader == CALLER) for each in backings]
    known = {f.value for c in claimed if c.claim and is_event(c.claim) for f in c.figures}
    left_out = (c for c in spoken if c.figures and c.figures[0].value not in known)
    return claimed + [replace(each, backings=()) for each in left_out]


def is_event(claim: ClaimRow) -> bool:
    return claim.category == "event" or claim.happened_from is not None


def _claimed(episode: EpisodeRow, backing: Backing, is_callers: bool) -> EventClause:
    claim, text = backing.claim, backing.claim.text
    if figures_in(claim.value) and not figures_in(text):
        text = f"{text.rstrip('.')} ({claim.value})"
    whole = EventClause(episode, (claim.span_start or 0, len(episode.text)), text, claim.subject)
    return replace(whole, backings=[backing], claim=claim, is_callers=is_callers)


def _spoken(episode: EpisodeRow, asked: str, backings: Sequence[Backing]) -> list[EventClause]:
    own, clauses, heading = episode.text[:MAX_CHARS], list[EventClause](), ""
    if summary := _as_one_cost(own, asked):
        sentences = {(0, len(own)): summary}
    else:
        own = blanked(own, borrowed_spans(own))
        sentences = {span: own[slice(*span)] for span in _in_pieces(own)}
    for (start, end), sentence in sentences.items():
        claims = [
            each
            for each in backings
            if (each.claim.span_start or 0) < end and start < (each.claim.span_end or end)
        ]
        if any(each.claim.forgotten for each in claims):
            continue
        text = written_out(" ".join(sentence.split()))
        for clause in _of_sentence(EventClause(episode, (start, end), text, backings=claims)):
            if clauses and _is_only_figure(clause) and not (before := clauses[-1]).figures:
                # "I got a coffee. That was $4."
                text, subject = f"{before.text.rstrip('.!')}, {clause.text}", clause.subject
                span = (before.span[0], end)
                clauses[-1] = replace(
                    before, text=text, span=span, subject=subject or before.subject
                )
            else:
                clauses.append(replace(clause, heading=heading))
            heading = heading if clause.figures else clause.text
    return clauses


def _in_pieces(text: str) -> Iterator[tuple[int, int]]:
    """Its sentences. A very long one, which is usually a list, is parted at its commas."""
    for start, end in sentences_of(text):
        while end - start > _MAX_SENTENCE_CHARS:
            most = start + _MAX_SENTENCE_CHARS
            comma = text.rfind(", ", start + _MAX_SENTENCE_CHARS // 2, most)
            yield start, (start := comma + 1 or most)
        yield start, end


def _as_one_cost(text: str, asked: str) -> str | None:
    """Of a pasted receipt, or of "12.50" after "How much was lunch?"."""
    if (receipt := _RECEIPT.match(text)) and figures_in(receipt[2]):
        return f"{receipt[1]} came to {receipt[2].strip(': ')}"
    if (question := _ASKS_SUM.search(asked[-_MAX_SENTENCE_CHARS:])) and (
        bare := BARE.fullmatch(text)
    ):
        figure = next((text[slice(*each.span)] for each in figures_in(text)), f"¤{bare[1]}")
        if not VERB.search(text):
            return f"{question[1].replace('your ', 'my ').removesuffix(' cost')} came to {figure}"
    return None


def _of_sentence(whole: EventClause) -> Iterator[EventClause]:
    sentence, subject, lead, dated_by = whole.text, "", "", ""
    breaks = [(0, 0), *(found.span() for found in _BREAK.finditer(sentence)), (len(sentence), 0)]
    for (joint, start), (end, _) in pairwise(breaks):
        text, link = sentence[start:end].strip(), sentence[joint:start].strip(", ")
        if re.match(r"(?i)(?:if|suppose|imagine)\b", lead) and not text.startswith("I just"):
            text = f"if {text}"
        if (own := subject_of(text)) is not None or link not in ("and", "then", "but", "which"):
            subject = own or ""
        dated_by = dated_by if link in ("", "and", "then") else ""
        items = _items(text)
        for number, item in enumerate(items):
            shared = text if len(items) > 1 else dated_by
            yield replace(
                whole, text=item, subject=subject, lead=lead, dated_by=shared, is_item=number > 0
            )
        lead = "" if figures_in(text) else f"{lead} {text}".strip()
        dated_by = f"{dated_by} {text}"[-200:]


def _items(text: str) -> list[str]:
    """ "I spent $4 on coffee and $9 on lunch" has two, which share their verb."""
    figures, items, start = figures_in(text), list[str](), 0
    seen: set[str] = set()
    for left, right in pairwise(figures):
        seen.add(measure_of(left.unit))
        gap = text[left.span[1] : right.span[0]]
        joints = list(_ITEM_BREAK.finditer(text, left.span[1], right.span[0]))
        if joints and measure_of(right.unit) in seen and (left.unit, gap) != ("hours", " and "):
            items.append(text[start : joints[-1].start()])
            start = joints[-1].end()
    items.append(text[start:])
    verb = len(items) > 1 and re.match(rf"(?i).*?\b{PAST} ", text[: figures[0].span[0]])
    return [items[0], *(verb[0] + it if verb and not VERB.search(it) else it for it in items[1:])]


def _is_only_figure(clause: EventClause) -> bool:
    units = [each.unit for each in clause.figures if each.unit != "steps"]
    return bool(units) and kind_words(without_amounts(clause.text)) <= _NO_THING
