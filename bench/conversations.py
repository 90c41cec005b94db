"""LoCoMo and BEAM, read from their published formats, and the score of a ranking on them."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

_LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_LOCOMO_TURN = re.compile(r"D:?(\d+):(\d+)")
_BEAM_MARK = re.compile(r"\s*->->.*\Z")


class Probe(NamedTuple):
    question: str
    category: str
    evidence: frozenset[str]
    """The ids of the turns that answer it."""

    def recall(self, found: Sequence[str]) -> float:
        return len(self.evidence.intersection(found)) / len(self.evidence)


class Conversation(NamedTuple):
    name: str
    turns: list[dict[str, Any]]
    """The arguments of `Memory.ingest`."""
    probes: list[Probe]


def read_locomo(path: Path) -> list[Conversation]:
    """Only the turns and their image captions are kept, and questions of categories 1 to 4."""
    conversations = []
    for sample in json.loads(path.read_text(encoding="utf-8")):
        turns = list(_locomo_turns(sample["conversation"]))
        probes = [
            Probe(qa["question"], _LOCOMO_CATEGORIES[qa["category"]], _locomo_ids(qa["evidence"]))
            for qa in sample["qa"]
            if qa["category"] in _LOCOMO_CATEGORIES
        ]
        conversations.append(Conversation(sample["sample_id"], turns, _answerable(probes, turns)))
    return conversations


def read_beam(folder: Path) -> list[Conversation]:
    """`folder` has a folder for each chat, with chat.json and probing_questions.json."""
    conversations = []
    for chat in sorted(folder.glob("*/chat.json")):
        turns = list(_beam_turns(json.loads(chat.read_text(encoding="utf-8"))))
        questions = json.loads(chat.with_name("probing_questions.json").read_text(encoding="utf-8"))
        probes = [
            Probe(entry["question"], category, frozenset(_beam_ids(entry.get("source_chat_ids"))))
            for category, entries in questions.items()
            for entry in entries
        ]
        name = f"beam-{chat.parent.name}"
        conversations.append(Conversation(name, turns, _answerable(probes, turns)))
    if not conversations:
        raise FileNotFoundError(f"No folder in {folder} holds a chat.json.")
    return conversations


def _answerable(probes: list[Probe], turns: list[dict[str, Any]]) -> list[Probe]:
    """Drops the ids that name no turn, and the questions that are left with none."""
    ids = {turn["id"] for turn in turns}
    return [p._replace(evidence=p.evidence & ids) for p in probes if p.evidence & ids]


def _locomo_turns(conversation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for session, turns in conversation.items():
        if isinstance(turns, list):
            stamp = conversation[f"{session}_date_time"]
            at = datetime.strptime(stamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in turns:
                caption = f" [Image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                yield {
                    "id": turn["dia_id"],
                    "text": turn["text"] + caption,
                    "at": at.isoformat(),
                    "speaker": turn["speaker"],
                    "session": session,
                }


def _locomo_ids(evidence: list[str]) -> frozenset[str]:
    found = _LOCOMO_TURN.findall(" ".join(evidence))
    return frozenset(f"D{int(session)}:{int(turn)}" for session, turn in found)


def _beam_turns(batches: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    at = datetime(2024, 1, 1, tzinfo=UTC)
    for batch in batches:
        for message in (message for exchange in batch["turns"] for message in exchange):
            if anchor := message.get("time_anchor"):
                at = datetime.strptime(anchor, "%B-%d-%Y").replace(tzinfo=UTC)
            yield {
                "id": str(message["id"]),
                "text": _BEAM_MARK.sub("", message["content"]),
                "at": at.isoformat(),
                "role": message["role"],
                "session": f"batch-{batch['batch_number']}",
            }


def _beam_ids(source: object) -> Iterator[str]:
    if isinstance(source, int):
        yield str(source)
    elif isinstance(source, list | dict):
        for part in source.values() if isinstance(source, dict) else source:
            yield from _beam_ids(part)
