"""Profiles, counts and contexts as a person reads them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from pydantic import BaseModel

from .... import results
from .layout import Part, excerpt, fact_table, suggest, table


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.Profile():
            return _profile(result)
        case results.Counted():
            return _counted(result)
        case results.Context():
            return result.text.splitlines()
        case _:
            return None


def _profile(profile: results.Profile) -> Iterator[Part]:
    sections = [("Lasting", profile.lasting), ("Recent", profile.recent), *profile.buckets.items()]
    if profile.name:
        yield profile.name + (f" (also {', '.join(profile.aliases)})" if profile.aliases else "")
    if not any(section.facts for _, section in sections) and not profile.earlier_events:
        yield "No facts."
    for title, section in sections:
        if section.facts:
            yield fact_table(section.facts, title)
        if section.omitted:
            yield f"{section.omitted} more: raise --limit."
    if profile.earlier_events:
        yield f"Earlier events: {profile.earlier_events}. `{suggest('count')}` lists them."


def _counted(counted: results.Counted) -> Iterator[Part]:
    yield f"Count: {counted.count}" + (f" ({counted.undated} undated)" if counted.undated else "")
    if counted.sums:
        yield f"Sum: {_amounts(counted.sums)}"
    headings = ("When", "Event", "Amount", "Facts")
    if counted.events:
        yield table(headings, map(_row, counted.events))
    if counted.not_counted:
        rows = [(*_row(event), event.reason) for event in counted.not_counted]
        yield table((*headings, "Why"), rows, "Not counted")
    if counted.truncated:
        yield "The totals include events that are not listed: raise --limit."


def _row(event: results.CountedEvent) -> tuple[str, ...]:
    when = f"undated, told {event.told_at.date()}"
    if event.happened:
        first, last = event.happened.start, event.happened.end - timedelta(microseconds=1)
        when = " to ".join(dict.fromkeys((str(first.date()), str(last.date()))))
    text = excerpt(event.text) + (f" (counts {event.times})" if event.times > 1 else "")
    return when, text, _amounts(event.amounts), ", ".join(event.facts)


def _amounts(amounts: Sequence[results.Amount]) -> str:
    return ", ".join(f"{amount.value:f} {amount.unit}" for amount in amounts)
