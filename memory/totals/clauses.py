"""Cuts what was said into clauses that each tell of one event at most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from ...events.claims import Period
from ...events.times import from_micros
from ...graph.rows import ClaimRow, EpisodeRow, FactRow
from ...language.acts import sentences_of
from ...language.borrowed import blanked, borrowed_spans
from ...language.dates import find_dates
from .amounts import amounts_in, figures_in, first_figure, measures_of, without_amounts
from .kinds import EMPTY_WORDS, kind_words
from .markers import BARE, MAX_CHARS
from .shorthand import written_out
from .stances import PAST, affirmed, subject_of

_MAX_SENTENCE_CHARS = 1_500
_MAX_REPLY_CHARS = 60
_BREAK = re.compile(
    r"; ?| ?[–—] ?| - |,? (?:but|so(?! far| much)|because|though|although|while|whereas|which) "
    r"|(?:, (?:and )?| and |: |,? then )(?=(?:(?:then|also|just|even|actually) )*"
    rf"(?:(?:I|we|it|that|he|she|they|like|especially)\b|{PAST}"
    rf"|(?:my \w+|(?-i:[A-Z]\w+)) (?:\w+ )?(?:{PAST}|was|cost)))|, (?=my )",
    re.I,
)
_ITEM_BREAK = re.compile(r",? (?:and|plus|then|&|\+) |, ")
_VERB = re.compile(rf"\b(?:{PAST}|(?:was|were|cost)\b)", re.I)
_AHEAD = re.compile(r"\b(?:tomorrow|next|going to|will)\b|['’]ll\b", re.I)
_NO_THING = EMPTY_WORDS | kind_words("set bill altogether lol ugh gone")
_ASKS_SUM = re.compile(r"\bhow much\b[^.?!]*\b(?:was|were|did|cost|spen[dt])\b[^.?!]*", re.I)
_ASKING = re.compile(r"\b(?:how much|was|were|did|have|you|cost|spen[dt]|pay|on|for)\b", re.I)
_ASKS_STEPS = re.compile(r"\bhow many steps (?:did|have|today)", re.I)


class Backing(NamedTuple):
    """A claim, and what became of it."""

    claim: ClaimRow
    fact: FactRow
    closed_by: ClaimRow | None


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    episode: EpisodeRow
    span: tuple[int, int]
    """Of its sentence."""
    text: str
    subject: str = ""
    """Empty for the speaker."""
    lead: str = ""
    """The earlier words of its sentence, if they have no figure."""
    dated_by: str = ""
    """An earlier clause whose date it shares, unless it has its own."""
    is_item: bool = False
    """Whether it shares its verb with the clause before: "and a pen for $2"."""
    backing: Backing | None = None
    is_claim: bool = False
    """Whether it is the sentence of a claim, and not the words that were said."""
    is_callers: bool = False

    @property
    def said(self) -> datetime:
        return from_micros(self.episode.at, self.episode.offset_s)

    def period(self) -> Period | None:
        for text in filter(None, (self.text, self.dated_by)):
            # A note with no verb is of the past: "gym Monday".
            is_note = len(text.split()) < 7 and not _AHEAD.search(text)
            is_paid = first_figure(text) and _VERB.search(text) and not _AHEAD.search(text)
            tense = "past" if is_paid or (is_note and not _VERB.search(text)) else None
            dates = find_dates(without_amounts(text), self.said, tense=tense)
            if dates := [each for each in dates if each.relation in ("at", "between")]:
                return min((each.period for each in dates), key=lambda p: p.end - p.start)
            if re.search(r"\bjust\b", text):
                break
        return None


def clauses_of(episode: EpisodeRow, asked: str) -> list[Clause]:
    """Of a user's own words. `asked` is the turn before, which a bare figure may answer."""
    if answer := _as_answer(episode.text, asked):
        return [Clause(episode, (0, len(episode.text)), answer)]
    own, clauses = episode.text[:MAX_CHARS], list[Clause]()
    own = blanked(own, borrowed_spans(own))
    for start, end in sentences_of(own):
        sentence = written_out(" ".join(own[start:end].split())[:_MAX_SENTENCE_CHARS])
        for clause in _of_sentence(Clause(episode, (start, end), sentence)):
            before = clauses[-1] if clauses else None
            if before and _is_only_figure(clause.text) and not first_figure(before.text):
                # "I got a coffee. That was $4."
                text, span = f"{before.text.rstrip('.!')}, {clause.text}", (before.span[0], end)
                clauses[-1] = replace(
                    before, text=text, span=span, subject=clause.subject or before.subject
                )
            else:
                clauses.append(clause)
    return clauses


def _of_sentence(whole: Clause) -> Iterator[Clause]:
    sentence, subject, lead, dated_by = whole.text, "", "", ""
    breaks = [(0, 0), *(found.span() for found in _BREAK.finditer(sentence)), (len(sentence), 0)]
    for (joint, start), (end, _) in pairwise(breaks):
        text = sentence[start:end].strip()
        if not re.fullmatch(r",? ?(?:and|then)? ?", sentence[joint:start]):
            dated_by = ""
        if not re.search(r"\b(?:and|then|but|which)\b", sentence[joint:start]):
            subject = ""
        if re.match(r"(?i)(?:if|suppose|imagine)\b", lead) and not re.match(
            r"(?i)I (?:just|did)", text
        ):
            text = f"if {text}"
        own = subject_of(text)
        if own is not None and not (subject and own.lower() in ("he", "she", "they")):
            subject = own
        for number, item in enumerate(_items(text)):
            yield replace(
                whole,
                text=item,
                subject=subject,
                lead=lead,
                dated_by=text if number or item != text else dated_by,
                is_item=number > 0,
            )
        lead = "" if first_figure(text) else f"{lead} {text}".strip()
        dated_by = f"{dated_by} {text}"[-200:]


def _items(text: str) -> list[str]:
    """ "I spent $4 on coffee and $9 on lunch" has two, which share their verb."""
    units = [unit for unit, _ in figures_in(affirmed(text))]
    if len(measures_of(units)) == len(units) or (
        re.search(r"(?i)day\b.* and .*day\b", text) and not measures_of(units) & {"money"}
    ):
        return [text]
    items, start = list[str](), 0
    for found in _ITEM_BREAK.finditer(text):
        left, right = text[start : found.start()], text[found.end() :]
        is_remainder = left.endswith(("hour", "hours")) or right.startswith("not ")
        if measures_of(amounts_in(left)) & measures_of(amounts_in(right)) and not is_remainder:
            items.append(left)
            start = found.end()
    items.append(text[start:])
    verb = _VERB.search(items[0], 0, (first_figure(items[0]) or (0,))[0])
    shared = f"{items[0][: verb.end()]} " if verb and verb[0] not in ("was", "were", "cost") else ""
    return [item if not n or _VERB.search(item) else shared + item for n, item in enumerate(items)]


def _is_only_figure(text: str) -> bool:
    units = amounts_in(text).keys()
    return bool(units) and "steps" not in units and kind_words(without_amounts(text)) <= _NO_THING


def _as_answer(text: str, asked: str) -> str | None:
    """ "12.50" after "How much was lunch?" reads "lunch cost ¤12.50"."""
    if not asked or len(text) > _MAX_REPLY_CHARS:
        return None
    written, bare = written_out(text), BARE.fullmatch(text)
    figure, question = first_figure(written), _ASKS_SUM.search(asked[-_MAX_SENTENCE_CHARS:])
    if bare and not figure and _ASKS_STEPS.search(asked):
        return f"did {bare[1]} steps"
    if not question or not (_is_only_figure(written) if figure else bare):
        return None
    thing = " ".join(_ASKING.sub("", question[0]).replace("your", "my").split())
    return f"{thing} cost {written[slice(*figure)] if figure else f'¤{bare and bare[1]}'}"
