"""Scores the date resolver on the English DateTimeModel specs of Microsoft Recognizers-Text, or
without a path on the model-labelled cases of date_cases.txt.

    python bench/dates.py [PATH] [--misses tuning]

Only cases with one result, or with none, are scored. A case is right when the resolver finds
exactly one phrase and it equals one of the case's values, or finds none where the set resolves
none (February 30). A hash of their text holds out half of our cases.
"""

import argparse
import json
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hitherto.language.dates import find_dates

KINDS = {"datetimeV2.date": "dates exact", "datetimeV2.daterange": "ranges exact"}
FIRING = "no-date firing"
PARTS = ("tuning", "held-out")
UNRESOLVED = "not resolved"
DAY = timedelta(days=1)
CASES = Path(__file__).with_name("date_cases.txt")
SAID = datetime(2024, 5, 15, 10, tzinfo=UTC)


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def accepted_ends(period):
    """The set ends some ranges after their last named day, month or year, and some before it."""
    last = period.end - DAY
    starts = {"day": last, "month": last.replace(day=1), "year": last.replace(month=1, day=1)}
    return {period.end, starts.get(period.precision, period.end)}


def agrees(phrase, value):
    period = phrase.period
    day, start, end = (
        moment(value[key]) if key in value else None for key in ("value", "start", "end")
    )
    if day and "T" in value["value"]:
        return period.start == day and period.end - day <= DAY / 24
    if day:
        return (period.start, period.end) == (day, day + DAY)
    if start and end:
        return period.start == start and end in accepted_ends(period)
    if start:
        return phrase.relation == "since" and period.start == start
    return phrase.relation == "until" and end in accepted_ends(period)


def judge(case):
    """The case's measure, whether it counts towards it, and what the resolver found."""
    results = case["Results"]
    if len(results) > 1 or (results and results[0]["TypeName"] not in KINDS):
        return None
    at = moment(case.get("Context", {}).get("ReferenceDateTime", "2016-11-07")[:19])
    found = find_dates(case["Input"], at)
    if not results:
        return FIRING, bool(found), found
    values = (results[0].get("Resolution") or {}).get("values", [])
    if all(UNRESOLVED in value.values() for value in values):
        right = not found
    else:
        values = [value for value in values if UNRESOLVED not in value.values()]
        right = len(found) == 1 and any(agrees(found[0], value) for value in values)
    return KINDS[results[0]["TypeName"]], right, found


def judge_specs(path):
    for case in json.loads(path.read_text(encoding="utf-8-sig")):
        if verdict := judge(case):
            yield case["Input"], False, *verdict


def judge_own():
    for line in CASES.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            kind = line.removeprefix("# ")
            continue
        text, expected = line.rsplit(" | ", 1)
        found = find_dates(text, SAID)
        values = map(value_of, expected.split(" or "))
        is_one = len(found) == 1 and expected != "-"
        right = (
            any(agrees(found[0], v) for v in values) if is_one else not found and expected == "-"
        )
        for measure in (kind, "every kind"):
            yield text, zlib.crc32(text.encode()) % 2, measure, right, found


def value_of(expected):
    start, is_range, end = expected.partition("..")
    value = {"start": start, "end": end} if is_range else {"value": start}
    return {key: text for key, text in value.items() if text}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, nargs="?", help="the specs, as a JSON file")
    parser.add_argument("--misses", choices=PARTS, help="list this part's wrong answers")
    arguments = parser.parse_args()
    counts, totals = Counter(), Counter()
    verdicts = judge_specs(arguments.path) if arguments.path else judge_own()
    for text, is_held_out, measure, counted, found in verdicts:
        part = PARTS[is_held_out]
        for name in (part, "all"):
            counts[measure, name] += counted
            totals[measure, name] += 1
        if part == arguments.misses and counted == (measure == FIRING):
            periods = [f"{p.text}: {p.period.start:%F} to {p.period.end:%F}" for p in found]
            print(f"{measure} | {text} | {periods}")
    for measure in sorted({measure for measure, _ in totals}):
        for name in (*PARTS, "all"):
            count, total = counts[measure, name], totals[measure, name]
            if total:
                print(f"{measure:15} {name:9} {count:3}/{total:<3} {count / total:6.1%}")


if __name__ == "__main__":
    main()
