"""A peer, as a worker process in its own environment."""

import json
import os
import subprocess
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from .installs import PINS, environment, versions, worker_command
from .interface import Failure, Hit, Turn, Want, line

_WORDINGS = {
    "mem0": (
        "A turn is given as `Speaker: text (8 May 2023)`. The date helped it (61.4% against 58.8% "
        "on one LoCoMo conversation). The scenarios leave it out, as their checks look for dates."
    ),
    "openclaw": (
        "A turn is given as `Speaker: text`. Adding the date did not help it (42.7% against 45.0% "
        "on one LoCoMo conversation)."
    ),
}


class Worker:
    """Speaks a line of JSON each way. What the peer prints goes to `log`."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("w") as errors:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=env,
                cwd=log.parent,
                text=True,
            )
        self.pid = self._process.pid

    def call(self, method: str, **arguments: Any) -> Any:
        with suppress(BrokenPipeError):  # Then there is no reply either.
            print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            last = self._log.read_text(errors="replace").strip().splitlines()[-1:]
            raise Failure(f"The worker ended in `{method}`: {''.join(last)} See {self._log}.")
        return json.loads(reply)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


def start(peer: str, work: Path, folder: Path, extract_with: str | None = None) -> Worker:
    if extract_with and not os.getenv("ANTHROPIC_API_KEY"):
        raise Failure(f"{peer} extracts only with a model of Anthropic's: set ANTHROPIC_API_KEY.")
    command = [*worker_command(peer, work), "work", str(folder), extract_with or ""]
    return Worker(command, environment(work, with_key=bool(extract_with)), work / f"{peer}.log")


class Peer:
    def __init__(self, name: str, work: Path, worker: Worker) -> None:
        self._name, self._work, self._worker = name, work, worker
        self._origins: dict[str, tuple[str, str | None]] = {}
        """When each memory was said, and its turn."""

    def describe(self) -> dict[str, Any]:
        packages = versions(self._name, self._work)
        return {
            "version": packages[PINS[self._name][0].partition("[")[0]],
            "adjustments": [*self._worker.call("adjustments"), _WORDINGS[self._name]],
            "packages": packages,
        }

    def add(self, namespace: str, turns: Sequence[Turn]) -> Counter[str]:
        yielded = Counter[str]()
        for (session, at), group in groupby(turns, lambda turn: (turn["session"], turn["at"])):
            said, ids = list(group), defaultdict[str, list[str]](list)
            for turn in said:
                ids[self._text(turn)].append(turn["id"])
            messages = [{"role": t.get("role", "user"), "content": self._text(t)} for t in said]
            for id, text in self._worker.call(
                "add", namespace=namespace, session=session, at=_in_utc(at), messages=messages
            ):
                self._origins[id] = (at, ids[text].pop(0) if ids[text] else None)
                yielded[session] += 1
        return yielded

    def search(
        self, namespace: str, query: str, top_k: int, want: Want, as_of: str | None = None
    ) -> list[Hit]:
        found = self._worker.call(
            "search", namespace=namespace, query=query, top_k=top_k, as_of=_in_utc(as_of)
        )
        return [Hit(text, *self._origins[id]) for id, text in found]

    def count(self, namespace: str, as_of: str | None) -> int:
        return self._worker.call("count", namespace=namespace, as_of=_in_utc(as_of))

    def close(self) -> None:
        self._worker.close()

    def _text(self, turn: Turn) -> str:
        is_scenario = turn["session"] is None
        if self._name != "mem0" or is_scenario:
            return line(turn)
        at = datetime.fromisoformat(turn["at"])
        return f"{line(turn)} ({at.day} {at:%B %Y})"


def _in_utc(time: str | None) -> str | None:
    """Peers compare times as text."""
    return time and datetime.fromisoformat(time).astimezone(UTC).isoformat()
