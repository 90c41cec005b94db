"""Reads the stories that training left out, and counts the right and the wrong closures.

    python training/closures.py [--list]

It needs no Torch. A fact is matched to the labels of its turn by the words of its value.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory

import stories
from stories import Line

from hitherto import Memory
from hitherto.language.english.terms import terms
from hitherto.results import Fact

_OVER = {"replaces", "ends"}


def numbers(fact: Fact, line: Line) -> set[int]:
    """Of the labels that the fact stands for."""
    values = {a.number: set(terms(line.text[a.value[1] : a.value[2]])) for a in line.labels}
    for words in (fact.value, fact.text):
        if found := {number for number, value in values.items() if value & set(terms(words))}:
            return found
    return set()


def verdicts(memory: Memory, story: list[Line]) -> Iterator[tuple[str, bool, str]]:
    at, conversation = datetime(2025, 1, 6, 9, tzinfo=UTC), 0
    over, first_told = set[int](), dict[int, int]()
    for place, line in enumerate(story):
        conversation += not line.before
        at += timedelta(days=20 * (not line.before), minutes=1)
        for label in line.labels:
            for number, link in label.links.items():
                if link == "same":
                    first_told[label.number] = first_told.get(number, number)
                elif link in _OVER and number not in over:
                    over |= {number, first_told.get(number, number)}
                    yield "labelled", True, ""
        speaker = line.speaker or ("Sam" if line.role == "user" else None)
        told = {"speaker": speaker, "role": line.role, "session": str(conversation)}
        done = memory.ingest(line.text, at=at, id=f"turn-{place}", **told)
        is_passing = any(fact.valid_to for fact in done.facts)  # The old value comes back.
        for kind, facts in (("closed", done.superseded), ("doubted", done.doubted)):
            for fact in facts if kind == "doubted" or not is_passing else ():
                source = story[int(fact.sources[0].removeprefix("turn-"))]
                yield kind, bool(numbers(fact, source) & over), f"{fact.text} => {line.text}"


def main() -> None:
    counts = Counter[tuple[str, bool]]()
    with TemporaryDirectory() as home, Memory(home, embeddings="none") as memory:
        for number, story in enumerate(stories.split()[1]):
            for kind, is_right, words in verdicts(memory.in_namespace(f"story-{number}"), story):
                counts[kind, is_right] += 1
                if "--list" in sys.argv and kind == "closed" and not is_right:
                    print(words)
    print(f"The labels close {counts['labelled', True]} claims.")
    for kind in ("closed", "doubted"):
        print(f"It {kind} {counts[kind, True]} facts rightly, and {counts[kind, False]} wrongly.")


if __name__ == "__main__":
    main()
