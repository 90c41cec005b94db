"""Talks to the local reader through a memory, and measures how often it is right."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count

AT = datetime(2026, 6, 10, 10, tzinfo=UTC)
START = datetime(2026, 3, 2, 10, tzinfo=UTC)


class Reader:
    """One home, with a namespace for each case."""

    def __init__(self, memory):
        self._memory, self._numbers = memory, count()
        self.claims, self.told = cache(self._claims), cache(self._told)

    def fresh(self):
        return self._memory.in_namespace(f"case{next(self._numbers)}")

    def _claims(self, text, speaker="Nia", role="user", at=AT):
        """What it reads with nothing in memory."""
        return self._memory.extract(text, at=at, speaker=speaker, role=role).claims

    def stated(self, text, **how):
        return [claim for claim in self.claims(text, **how) if claim.mode != "end"]

    def _told(self, *texts):
        """The facts that hold after a conversation."""
        return tell(self.fresh(), *texts)


def turns(*texts, session="s"):
    """A text that opens with "AI: " is the assistant's."""
    return [
        {"text": text.removeprefix("AI: "), "at": START + timedelta(minutes=i), "session": session}
        | ({"role": "assistant"} if text.startswith("AI: ") else {"speaker": "Nia"})
        for i, text in enumerate(texts)
    ]


def tell(memory, *texts, **how):
    for turn in turns(*texts, **how):
        assert memory.ingest(**turn).episode.status == "done"
    return current(memory)


def current(memory, day="2026-03-20"):
    return memory.facts(as_of=day).facts


def slots(facts):
    return {(fact.subject, fact.attribute): fact.value for fact in facts}


def texts(facts):
    return sorted(fact.text for fact in facts)


def words(facts):
    return " ".join(texts(facts))


def rows(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def day(year, month, date):
    return datetime(year, month, date, tzinfo=UTC)


def _those(cases, test):
    return [case for case in cases if test(*(case if isinstance(case, tuple) else [case]))]


def assert_at_most(ceiling, cases, is_wrong):
    """For faults that are known, so that they cannot grow unseen."""
    wrong = _those(cases, is_wrong)
    print(f"wrong: {len(wrong)} of {len(cases)}", *wrong, sep="\n  ")
    assert len(wrong) <= ceiling


def assert_share(cases, is_right, *, floor):
    """The reader is statistical, so a list has a floor. `pytest -rP` shows the misses."""
    misses = _those(cases, lambda *case: not is_right(*case))
    right = len(cases) - len(misses)
    print(f"{is_right.__name__}: {right} of {len(cases)}", *misses, sep="\n  missed ")
    assert right / len(cases) >= floor
