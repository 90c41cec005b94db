"""What writers sent and were told, and whether a home bears it out."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from hitherto import Memory

Episode = dict[str, Any]
_TOWN = re.compile(r"Town\d+")


class Receipts:
    def __init__(self) -> None:
        self.acknowledged: list[list[Episode]] = []
        self._sent: list[list[Episode]] = []
        self._numbers = count()

    def new(self, size: int = 1) -> list[Episode]:
        """Episodes to send in one request. Each states one fact that no other does."""
        numbers = [next(self._numbers) for _ in range(size)]
        batch = [{"id": f"e{n}", "text": f"Ada{n} lives in Town{n}."} for n in numbers]
        self._sent.append(batch)
        return batch

    def problems(self, home: Path) -> Iterator[str]:
        with Memory(home) as memory:
            yield from memory.verify().problems
            events = list(_events(memory))
            stored = Counter(e["episode"] for e in events if e["type"] == "episode_recorded")
            yield from (f"{name} is doubled" for name, times in stored.items() if times > 1)
            for batch in self.acknowledged:
                yield from (f"{each['id']} is lost" for each in batch if each["id"] not in stored)
            for batch in self._sent:
                if len({each["id"] in stored for each in batch}) > 1:
                    yield f"the batch that starts at {batch[0]['id']} is stored in part"
            memory.retry()
            told = Counter((*_TOWN.findall(fact.text), *fact.sources) for fact in _facts(memory))
            expected = Counter((f"Town{name[1:]}", name) for name in stored)
            yield from (f"the fact {each} is missing" for each in expected - told)
            yield from (f"the fact {each} is one too many" for each in told - expected)


def _events(memory: Memory) -> Iterator[Any]:
    page = memory.log(limit=1000)
    while True:
        yield from (event for commit in page.commits for event in commit.events)
        if not page.next:
            return
        page = memory.log(limit=1000, known_at=page.next)


def _facts(memory: Memory) -> Iterator[Any]:
    page = memory.facts(all=True, limit=1000)
    while True:
        yield from page.facts
        if not page.next:
            return
        page = memory.facts(all=True, limit=1000, cursor=page.next)
