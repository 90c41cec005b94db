"""The lives and Memora, read as questions with checks that a prompt passes or fails."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from .installs import ROOT
from .interface import Failure, Prompt, Turn

OWN_LIVES = [ROOT / "bench" / "lives" / f"{name}.jsonl" for name in ("tuning", "held-out")]
_SUMS = ("total_amount", "category_total", "total_steps")
_BETWEEN_TURNS = timedelta(seconds=30)


class Check(NamedTuple):
    """Any one of its three ways to pass is enough."""

    measure: str
    holds: Sequence[str] = ()
    """The prompt holds one of these spellings."""
    cites: Sequence[str] = ()
    """It draws on one of these turns."""
    lacks: Sequence[str] = ()
    """It holds none of these spellings."""

    def passes(self, prompt: Prompt) -> bool:
        text = prompt.text.casefold()
        if self.measure == "totals":
            text = text.replace(",", "")
        return (
            any(each.casefold() in text for each in self.holds)
            or not prompt.turns.isdisjoint(self.cites)
            or (bool(self.lacks) and all(each.casefold() not in text for each in self.lacks))
        )


class Question(NamedTuple):
    text: str
    as_of: str | None
    checks: list[Check]


class Case(NamedTuple):
    name: str
    group: str
    """The cases of a group are scored together."""
    turns: list[Turn]
    questions: list[Question]


def read(data_set: str, path: Path) -> list[Case]:
    try:
        cases = [*(_lives(path) if data_set == "lives" else [_memora(path)])]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Failure(f"{path} is not in the format of {data_set}: {error!r}") from error
    if not any(question.checks for case in cases for question in case.questions):
        raise Failure(f"{path} holds nothing to check a prompt for.")
    return cases


def _lives(path: Path) -> Iterator[Case]:
    for life in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
        turns = [
            {key: said[key] for key in ("text", "at", "role", "session")}
            | {"id": _id(number), "speaker": said["speaker"] if said["role"] == "user" else None}
            for number, said in enumerate(life["messages"])
        ]
        questions = [
            Question(each["query"], None, [_life_check(each)])
            for each in life["checks"]
            if each["kind"] != "not_theirs"  # It is about facts, which only Hitherto makes.
        ]
        yield Case(life["id"], path.stem, turns, questions)


def _id(number: int) -> str:
    """As long as an id that Hitherto would give, since a prompt that shows ids pays for them."""
    return f"e{blake2b(str(number).encode(), digest_size=8).hexdigest()}"


def _life_check(label: dict[str, Any]) -> Check:
    if label["kind"] == "ended":
        return Check("prompt", holds=label["evidence"], lacks=label["old"])
    return Check("prompt", holds=label["now"])


def _memora(path: Path) -> Case:
    """Sessions have only a date, so a day's turns follow one another from 08:00."""
    persona = json.loads(path.read_bytes())
    turns, sharing, so_far = [], defaultdict[int, list[str]](list), Counter[str]()
    for session in persona["sessions"]:
        day, number = session["date"], session["session_id"]
        for said in (each for each in session["conversation"] if each["message"].strip()):
            so_far[day] += 1
            at = datetime.fromisoformat(f"{day}T08:00Z") + so_far[day] * _BETWEEN_TURNS
            role = "assistant" if said["speaker"] == "ai_agent" else "user"
            turn = {"id": f"t{len(turns)}", "text": said["message"], "at": at.isoformat()}
            turns.append(turn | {"role": role, "session": f"s{number}"})
            if said["share_memory"]:
                sharing[number].append(turn["id"])
    questions = [
        Question(
            each["question"],
            f"{each['question_date']}T23:59:59+00:00",
            [*_memora_checks(task, each, sharing)],
        )
        for task, asked in persona["questions"].items()
        for each in asked
    ]
    days = (datetime.fromisoformat(max(so_far)) - datetime.fromisoformat(min(so_far))).days + 1
    period = "weeks" if days <= 7 else "months" if days <= 31 else "quarters"
    return Case(path.stem, f"Memora-{period}", turns, questions)


def _memora_checks(
    task: str, question: dict[str, Any], sharing: dict[int, list[str]]
) -> Iterator[Check]:
    needed = question["memory_evidence"]
    if task == "reasoning":
        figures = (f"{needed[key]:.2f}" for key in _SUMS if key in needed)
        yield from (Check("totals", holds=[each.rstrip("0").rstrip(".")]) for each in figures)
        return
    for session in sorted(sharing.keys() & _sessions(needed)):
        yield Check("evidence", cites=sharing[session])
    if "content_data" not in needed:  # What an edit takes out of a document is no item.
        for item in (question.get("forgetting_evidence") or {}).get("forgotten_items", ()):
            if isinstance(value := item.get("value"), str):
                yield Check("fresh", cites=sharing.get(item["session_id"], ()), lacks=[value])


def _sessions(evidence: object) -> Iterator[int | None]:
    """Evidence names its sessions at any depth."""
    if isinstance(evidence, dict):
        yield evidence.get("session_id")
        yield from evidence.get("session_history", ())
        evidence = [*evidence.values()]
    if isinstance(evidence, list):
        for part in evidence:
            yield from _sessions(part)
