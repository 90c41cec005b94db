"""Answers a question about a list, or about what is coming up, from the user's own words."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from ....events.claims import Period
from ....events.times import from_micros, full_date, to_micros
from ....language.dates import find_dates
from ....language.lists.agenda import plans
from ....language.lists.checklists import follow
from ....language.lists.entries import Entry
from ....language.lists.openings import LIST, SHOPPING, TODO, list_name
from ..answers import Answer, Item, counted
from ..inquiry import Inquiry
from .turns import MAX_TURNS, ListReader

_MAX_CHARACTERS = 400
_CLAUSE = re.compile(r"[^.,;:!?\n]+\??")
_ASKS = re.compile(r"\?|\b(?:what|which|any|show|read|tell|give|how many)|^list |^\S+ lists?$")
_LIST = re.compile(
    rf"(?:^(?=\S+ list)|\b(?:my|our|on the|the(?! list)|any|what|which|\w+'s) ){LIST}"
)
_TO_DO = re.compile(
    r"\b(?:on my plate|outstanding|chores|errands|haven'?t (?:i|we) done"
    r"|(?:need|have|got|meant|supposed|left|forgetting|things) "
    r"(?:to do|to get done|(to buy|to get|from the)))\b"
)
_AHEAD = re.compile(
    r"\b(?:upcoming|coming up|lined up|calendar|diary|agenda|scheduled?|planned|booked|plans"
    r"|appointments|((?:anything|s|got|have) on|happening|(?:i|we) (?:doing|free)))\b"
)
"""The vaguer ones need a date."""
_WORDS = """what whats which how many any anything is are was were do does did have has got am s
i im m ve we me us my our the a all of on in at for to from up there that this can could you u
please pls show tell read give list todo remind out again still left remain remains remaining open
pending outstanding current currently now right so far else other ok hey oh and look looks like
things stuff items tasks need get done be complete completed finish work personal home shop shops
store supermarket events meetings trips holidays travel birthdays appointments plans upcoming
coming lined scheduled planned booked calendar diary schedule soon next ahead rest yet"""
_ASKING = frozenset(_WORDS.split())
"""A clause with any other word asks for something else: "what do I need to do to get a visa?"."""
_WHOSE = re.compile(r"\b(?!what'|that')(?:(\w+)(?='s )|(?<=does )\w+)")
_AN_INSTANT = timedelta(microseconds=1)


def list_for(inquiry: Inquiry, question: str) -> Answer | None:
    """None unless the question asks for a list on which something was once put."""
    for clause in _CLAUSE.findall(question[-_MAX_CHARACTERS:].lower().replace("’", "'")):
        text = clause.strip()
        topic = _TO_DO.search(text) or _LIST.search(text) or _AHEAD.search(text)
        if not topic or not _ASKS.search(text):
            continue
        now = from_micros(inquiry.as_of).astimezone(inquiry.namespace.zone)
        dates = find_dates(text, now, order=inquiry.namespace.home.times.date_order)
        rest = text.replace(dates[0].text, "") if dates else text
        whose = found[0] if (found := _WHOSE.search(rest)) else None
        others = set(re.findall(r"\w+", rest.replace(topic[0], " "))) - _ASKING - {whose}
        if others or (topic.re is _AHEAD and topic[1] and not dates):
            continue
        period = dates[0].period if dates else None
        is_past = period is not None and period.end <= now
        now = period.end - _AN_INSTANT if period and is_past else now
        reader = ListReader(replace(inquiry, as_of=to_micros(now)), topic.re is _AHEAD)
        if reader.dated:
            return None if is_past or whose else _agenda(reader, now, period)
        name = list_name(topic["name"]) if topic.re is _LIST else SHOPPING if topic[1] else TODO
        return _checklist(reader, now, name, whose)
    return None


def _checklist(reader: ListReader, now: datetime, name: str, whose: str | None) -> Answer | None:
    def wanted(entry: Entry) -> bool:
        is_bought = name == SHOPPING and entry.text.lower().startswith("buy ")
        is_theirs = whose in (None, (entry.said.speaker or "").lower())
        return is_theirs and (is_bought or name in ("", entry.list_name))

    entries = reader.entries(lambda said: list(filter(wanted, follow(said))))[::-1]
    if not entries:
        return None
    names = {name or entry.list_name for entry in entries}
    summary = (
        f"{'The lists have' if len(names) > 1 else f'The {min(names)} list has'} "
        f"{_count(entries, 'open item')} on {full_date(now)}, "
        f"going by what was said since {full_date(entries[-1].said.at)}."
    )
    return _answer(reader, summary, entries, "done or dropped", with_lists=len(names) > 1)


def _agenda(reader: ListReader, now: datetime, period: Period | None) -> Answer | None:
    found = reader.entries(partial(plans, order=reader.inquiry.namespace.home.times.date_order))
    start, end = (max(now, period.start), period.end) if period else (now, None)
    dated = sorted(((e.when, e) for e in found if e.when), key=lambda each: each[0].start)
    entries = [e for when, e in dated if when.end > start and (not end or when.start < end)]
    span = f"from {full_date(start)} " + (f"to {full_date(end - _AN_INSTANT)}" if end else "on")
    summary = f"Memory knows of {_count(entries, 'dated plan')} {span}."
    return _answer(reader, summary, entries, "cancelled", with_lists=False) if entries else None


def _answer(
    reader: ListReader, summary: str, entries: list[Entry], fate: str, *, with_lists: bool
) -> Answer:
    left = [entry for entry in entries if entry.is_open]
    if closed := len(entries) - len(left):
        summary += f" {closed} more {'was' if closed == 1 else 'were'} {fate}."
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
            text += f' ({note}: {who}said on {full_date(later.at)}, "{later.text}")'
    return Item(text, entry.said.at.date(), list(dict.fromkeys(entry.sources)))


def _count(entries: list[Entry], noun: str) -> str:
    return counted(sum(entry.is_open for entry in entries), noun)


def _when(period: Period) -> str:
    start, last = period.start, period.end - _AN_INSTANT
    if start.date() != last.date():
        opening = "From" if period.precision == "day" else "Within"
        return f"{opening} {full_date(start)} to {full_date(last)}"
    is_timed = period.precision in ("minute", "hour") and last - start < timedelta(hours=1)
    return f"{start:%A} {full_date(start)}" + (f", {start:%H:%M}" if is_timed else "")
