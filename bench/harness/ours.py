"""Hitherto, through its public `Memory`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hitherto import Memory

from .installs import versions
from .interface import Failure, Hit, Prompt, Turn, Want, line

_BATCH = 1_000
# For recall only turns are asked for, so that a fact which cites many earns no extra places.
_SEARCHES: dict[Want, dict[str, Any]] = {
    "turns": {"kinds": ["episode"], "all": True},
    "facts": {"kinds": ["fact"]},
    "anything": {},
}


def model_settings(model: str) -> dict[str, str]:
    """A model of Anthropic's, unless HITHERTO_EXTRACTOR names the other transport."""
    service = "openai" if os.getenv("HITHERTO_EXTRACTOR", "").lower() == "openai" else "claude"
    return {"extractor": service, f"{service}_model": model}


class Hitherto:
    def __init__(self, home: Path, extract_with: str | None = None) -> None:
        self._home, self._settings = home, {"extractor": "local"}
        if extract_with:
            self._settings = model_settings(extract_with)
        self._memory = Memory(home, **self._settings)

    def describe(self) -> dict[str, Any]:
        return {
            "version": version("hitherto"),
            "adjustments": [
                "Embedded, with its default settings and, without a model, the local extractor.",
                "Recall asks for episodes only, past ones included; the scenarios for facts only.",
            ],
            "settings": self._settings,
            "packages": versions("hitherto", self._home),
        }

    def add(self, namespace: str, turns: Sequence[Turn]) -> Counter[str]:
        """Counts facts, since every turn is kept whether or not anything was made of it."""
        space = self._memory.in_namespace(namespace)
        for start in range(0, len(turns), _BATCH):
            _require_no(space.ingest_batch(turns[start : start + _BATCH]).notices)
        sessions = {turn["id"]: turn["session"] for turn in turns}
        sources = (source for fact in self._facts(namespace, all=True) for source in fact.sources)
        return Counter(sessions[source] for source in sources if source in sessions)

    def search(
        self, namespace: str, query: str, top_k: int, want: Want, as_of: str | None = None
    ) -> list[Hit]:
        space = self._memory.in_namespace(namespace)
        found = space.search(query, top_k=top_k, as_of=as_of, **_SEARCHES[want])
        _require_no(found.notices)
        return [
            Hit(line(vars(hit)), hit.at.isoformat(), hit.id)
            if hit.kind == "episode"
            else Hit(hit.text, hit.valid_from.isoformat(), None)
            for hit in found.results
        ]

    def context(self, namespace: str, query: str, budget: int, as_of: str | None) -> Prompt:
        made = self._memory.in_namespace(namespace).context(query, max_tokens=budget, as_of=as_of)
        return Prompt(made.text, {id for each in made.memories for id in (each.id, *each.sources)})

    def count(self, namespace: str, as_of: str | None) -> int:
        return sum(1 for _ in self._facts(namespace, as_of=as_of))

    def close(self) -> None:
        self._memory.close()

    def _facts(self, namespace: str, **filters: Any) -> Iterator[Any]:
        space, cursor = self._memory.in_namespace(namespace), None
        while True:
            page = space.facts(limit=_BATCH, cursor=cursor, **filters)
            yield from page.facts
            if (cursor := page.next) is None:
                return


def _require_no(notices: Sequence[str]) -> None:
    if notices:
        raise Failure(f"Hitherto is not at full strength: {' '.join(notices)}")
