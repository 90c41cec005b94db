"""What the reader learns from Memora: idle turns, and real stores in which nothing is replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from stories import Label, Line, nearest

from hitherto.language.extraction import Utterance
from hitherto.language.local.passages import passages

_TURNS = 24
_AT = datetime(2026, 1, 1, tzinfo=UTC)


def idle_turns(path: Path) -> Iterator[list[Line]]:
    for session in json.loads(path.read_bytes())["sessions"]:
        for turn in () if session["operation"] else session["conversation"]:
            if turn["speaker"] == "user_agent" and not turn["share_memory"]:
                yield [Line("user", None, turn["message"], [])]


def stores(path: Path) -> Iterator[list[Line]]:
    """Memora says which conversations only add. The present reader finds their claims, which then
    teach the judge alone: however alike they look, all of them hold."""
    story: list[Line] = []
    numbers = count(1)
    for session in json.loads(path.read_bytes())["sessions"]:
        details = session["operation_details"]
        is_draft = session["session_type"] == "activity" and "category" not in details
        if session["operation"] != "add" or is_draft or session["session_type"] == "goal":
            continue
        for turn in session["conversation"]:
            if turn["speaker"] == "user_agent" and turn["share_memory"]:
                line = Line("user", None, turn["message"], [], is_guessed=True)
                line.labels += _labels(line, numbers)
                story += [line] if line.labels else []
        if len(story) >= _TURNS:
            yield story
            story = []


def _labels(line: Line, numbers: Iterator[int]) -> Iterator[Label]:
    from hitherto.language.local.network import network

    for passage in passages(Utterance(line.text, _AT), []):
        for found in network().tag(passage).found:
            finding = found.finding
            quote = 0, *finding.quote
            with suppress(ValueError):
                if found.chance > 0.5:
                    yield Label(
                        next(numbers),
                        finding.kind,
                        quote,
                        (0, *finding.value),
                        finding.owner or nearest(finding.subject, line, quote),
                        finding.name,
                        nearest(finding.topic, line, quote) if finding.topic else None,
                        finding.subject_type,
                        finding.value_type,
                    )
