"""Answers a question about a list, or about what is coming up, from the user's own words."""

import re
from datetime import date, datetime, timedelta
from functools import partial

from ...events.claims import Period
from ...events.times import from_micros, to_micros
from ...graph.snapshot import Snapshot
from ...language.dates import find_dates
from ..engine import Engine
from ..search.labels import Labels
from ..summaries.answers import Answer, Item
from .agenda import plans
from .checklists import follow
from .entries import Entry
from .phrases import LIST, SHOPPING, TODO, list_name
from .turns import MAX_CHARACTERS, MAX_TURNS, Reader

_HINT = re.compile(
    r"list|to.?do|task|chore|errand|remind|plate|outstanding|to buy|to get|coming|calendar|diary"
    r"|agenda|schedule|plan|appointment|booked|(?:got|have|thing|s) on|happening|lined up|doing"
)
"""Spares most questions the slower patterns."""
_ASKS = re.compile(r"\?|^\W*(?:\w+\W+){0,3}(?:what|which|any|show|read|tell|give|list|how many)")
_LIST = re.compile(
    r"(?:^(?!list )|\b(?:my|our|(?:on|me|s|is|out|read|show) the|any|what|which|open"
    rf"|(?P<whose>\w+)'s) ){LIST}(?! list| of| comp| in (?!my)| app| should| can| would)"
)
_TO_DO = re.compile(
    r"\b(?:whats?|anything)\b.{0,30}\b(?:(?:need|have|got|meant|supposed|left|still) to )"
    r"(?:(?P<buy>buy|get(?! done))|do|get done)\b"
    r"(?! (?:to|if|when|about|with|in order|for (?!t|work)))"
    r"|\bon my plate|\bwhat'?s (?:still )?outstanding|\b(?:my|what|any|which) (?:chores|errands)"
)
_AHEAD = re.compile(
    r"\b(?:(?:my|our|any) upcoming|upcoming \w+ (?:do|have) (?:i|we)|coming up(?! with)|lined up"
    r"|(?:my|our|the) (?:calendar|diary)|(?:my|our) (?:agenda|schedule)"
    r"|(?:anything|what'?s) (?:on|happening) (?:this|next|tomorrow|today)"
    r"|(?:i|we) (?:got|have)(?: got)? (?:on|planned|booked|scheduled)\b"
    r"|(?:any\w*|what|which)(?: \w+){0,4} (?:planned|booked|scheduled)\b"
    r"|(?:any|what|which|my) (?:\w+ )?(?:appointments|plans)\b"
    r"|what (?:am i|are we) doing (?:on|this|next|to|at the))"
)
_KINDS = {
    "trip|holiday|vacation|travel|flight": "trip|holiday|vacation|fly|flight|travel|visit|hotel"
    "|abroad|nights|away|camping|(?:off|going|train|driving) to (?-i:[A-Z])",
    "appointment": "app(?:ointmen)?t|dentist|doctor|gp|vet|check-?up|hair|physio|clinic|hospital",
    "meeting": "meet|call|review|stand-?up|session|interview|workshop",
    "birthday": "birthday|bday",
}
"""What a question may ask for, and the words by which a plan is of that kind."""
_AN_INSTANT = timedelta(microseconds=1)


def list_for(
    engine: Engine,
    snapshot: Snapshot,
    as_of: int,
    question: str,
    labels: Labels,
    entity: str | None,
) -> Answer | None:
    """None unless the question asks for a list on which something was once put."""
    text = question[-MAX_CHARACTERS:].lower().replace("’", "'")
    if not _HINT.search(text) or not (_ASKS.search(text) or len(text.split()) < 4):
        return None
    named, to_do = _LIST.search(text), _TO_DO.search(text)
    if not (named or to_do or _AHEAD.search(text)):
        return None
    now = from_micros(as_of).astimezone(engine.zone)
    dates = find_dates(text, now, order=engine.settings.date_order)
    period = dates[0].period if dates else None
    is_past = period is not None and period.end <= now
    now = period.end - _AN_INSTANT if period and is_past else now
    reader = Reader(engine, snapshot, to_micros(now), labels, entity)
    if named:
        return _checklist(reader, now, list_name(named["name"]), named["whose"])
    if to_do:
        return _checklist(reader, now, SHOPPING if to_do["buy"] else TODO, None)
    return None if is_past else _agenda(reader, now, text, period)


def _checklist(reader: Reader, now: datetime, name: str, whose: str | None) -> Answer | None:
    tally = reader.tally(follow, dated=False)
    entries = [
        e
        for e in tally.entries
        if name in ("", e.list_name) or (name == SHOPPING and e.text.lower().startswith("buy "))
    ]
    if whose not in (None, "today", "tomorrow", "week", "what", "where", "how"):
        entries = [e for e in entries if (e.said.speaker or "").lower() == whose]
    if not entries:
        return None
    left = sorted((e for e in entries if e.is_open), key=lambda e: e.said.at, reverse=True)
    names = {e.list_name for e in entries}
    title = name or (min(names) if len(names) == 1 else "")
    summary = (
        f"{f'The {title} list has' if title else 'The lists have'} {_many(len(left), 'open item')} "
        f"on {_day(now)}, going by what was said since {_day(min(e.said.at for e in entries))}."
    )
    if closed := len(entries) - len(left):
        summary += f" {_many(closed, 'other')} {'was' if closed == 1 else 'were'} done or dropped."
    if tally.unmatched and title in ("", TODO) and reader.entity is None and whose is None:
        remarks = _many(len(tally.unmatched), "remark")
        summary += f" Unclear: {remarks} about finishing something matched no item."
    return _answer(reader, summary, left, entries, with_lists=not title)


def _agenda(reader: Reader, now: datetime, text: str, period: Period | None) -> Answer | None:
    tally = reader.tally(partial(plans, order=reader.engine.settings.date_order), dated=True)
    start, end = (max(now, period.start), period.end) if period else (now, None)
    dated = sorted(((e.when, e) for e in tally.entries if e.when), key=lambda each: each[0].start)
    entries = [e for when, e in dated if when.end > start and (not end or when.start < end)]
    if not entries:
        return None
    span = f"from {_day(start)} " + (f"to {_day(end - _AN_INSTANT)}" if end else "on")
    for kind, words in _KINDS.items():
        of_kind = [e for e in entries if re.search(rf"(?i)\b(?:{words})", e.text)]
        if (asked := re.search(kind, text)) and 0 < len(of_kind) < len(entries):
            others = _many(len(entries) - len(of_kind), "other")
            entries, span = of_kind, f"{span}, leaving out {others} whose words name no {asked[0]}"
            break
    left = [e for e in entries if e.is_open]
    summary = f"Memory knows of {_many(len(left), 'dated plan')} {span}."
    if closed := len(entries) - len(left):
        summary += f" {closed} more {'was' if closed == 1 else 'were'} cancelled."
    return _answer(reader, summary, left, entries, with_lists=False)


def _answer(
    reader: Reader, summary: str, left: list[Entry], entries: list[Entry], *, with_lists: bool
) -> Answer:
    if doubted := sum(e.doubt is not None for e in left):
        summary += f" Unclear: later words may have ended or changed {doubted} of those listed."
    if reader.is_cut:
        summary += f" Only the latest {MAX_TURNS:,} messages that may bear on it were read."
    with_speakers = len({e.said.speaker for e in entries} - {None}) > 1
    items = [_item(entry, with_speakers, with_lists) for entry in left]
    return Answer(summary, items, list(dict.fromkeys(s for e in entries for s in e.sources)))


def _item(entry: Entry, with_speaker: bool, with_list: bool) -> Item:
    speaker = entry.said.speaker
    text = f"{_when(entry.when)}: " if entry.when else ""
    text += f"{speaker}: " if with_speaker and speaker else ""
    text += entry.text + (f" ({entry.list_name} list)" if with_list else "")
    for note, later in (("moved", entry.moved), ("unclear", entry.doubt)):
        if later:
            who = f"{later.speaker} " if later.speaker not in (None, speaker) else ""
            text += f' ({note}: {who}said on {_day(later.at)}, "{later.text}")'
    return Item(text, entry.said.at.date(), list(dict.fromkeys(entry.sources)))


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _when(period: Period) -> str:
    start, last = period.start, period.end - _AN_INSTANT
    if start.date() != last.date():
        return f"{'From' if period.precision == 'day' else 'Within'} {_day(start)} to {_day(last)}"
    is_timed = period.precision in ("minute", "hour") and last - start < timedelta(hours=1)
    return f"{start:%A} {_day(start)}" + (f", {start:%H:%M}" if is_timed else "")
