"""The turns of a Claude Code transcript, as episodes."""

import json
import mmap
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...runtime.errors import InvalidInput

AGENT = "claude-code"

_TURNS = 10
"""How far back an earlier reply is looked for."""
_MAX_CHARS = 50_000
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_INJECTED = re.compile(
    r"<(recalled_memories|system-reminder|ide_[a-z_]+)(?:\s[^<>]*)?>(?:(?!<\1).)*?</\1>",
    re.DOTALL | re.IGNORECASE,
)
_FEEDBACK = "Stop hook feedback:"
_BY_THE_PROGRAM = re.compile(
    rf"<(command-|local-command-|bash-|task-notification)|\[Request interrupted by user|{_FEEDBACK}"
)

Entry = dict[str, Any]


class _PromptAndReply(NamedTuple):
    id: str
    at: object
    prompt: str
    reply: str


def episodes(
    transcript: Path, last_reply: str, session: str, speaker: str | None
) -> Iterator[Entry]:
    """Each turn's prompt and final reply, latest first. Their ids come from the prompt's, so a turn
    counts once however often it is sent. `last_reply` may not have reached the file yet."""
    try:
        turns = list(islice(earlier := _turns(transcript), _TURNS))
    except OSError as error:
        raise InvalidInput(f"Cannot read {transcript}: {error.strerror}.") from error
    if turns and (reply := spoken(last_reply)):
        # A prompt that was queued may be in the file by now. In doubt, the next event settles it.
        before = next((turn.reply for turn in turns[1:] if turn.reply), None)
        is_earlier = reply == before != turns[0].reply
        turns[0] = turns[0]._replace(reply="" if is_earlier else reply)
    return (
        each | {"at": turn.at, "session": session, "agent": AGENT}
        for turn in chain(turns, earlier)
        for each in (
            {"id": f"cc-{turn.id}-reply", "text": turn.reply, "role": "assistant"},
            {"id": f"cc-{turn.id}", "text": turn.prompt, "role": "user", "speaker": speaker},
        )
        if each["text"]
    )


def spoken(text: str) -> str:
    """Without what we or Claude Code added to it, or half of an emoji that was cut in two."""
    return _INJECTED.sub("", text).strip()[:_MAX_CHARS].encode(errors="replace").decode()


def _turns(transcript: Path) -> Iterator[_PromptAndReply]:
    """The latest first. Words that a tool's call follows are no final reply."""
    reply: str | None = None
    for entry in _backwards(transcript):
        blocks = _blocks(entry)
        text = "\n".join(str(b.get("text") or "") for b in blocks if b.get("type") == "text")
        # A hook that makes Claude go on begins a turn with no prompt.
        is_resumed = text.startswith(_FEEDBACK) or entry.get("hookAdditionalContext")
        is_said = entry["type"] in ("user", "assistant") and not any(map(entry.get, _NOT_SAID))
        if not (is_said or is_resumed):
            continue
        # Tools' results are filed as the user's.
        if any(block.get("type") in ("tool_use", "tool_result") for block in blocks):
            reply = reply or ""
        elif entry["type"] == "assistant":
            reply = (spoken(text) or None) if reply is None else reply
        elif isinstance(identity := entry.get("uuid"), str):
            prompt = "" if _BY_THE_PROGRAM.match(text.lstrip()) else spoken(text)
            yield _PromptAndReply(identity, entry.get("timestamp"), prompt, reply or "")
            reply = None


def _blocks(entry: Entry) -> list[Entry]:
    content = _object(entry.get("message")).get("content")
    if isinstance(content, list):
        return [_object(block) for block in cast(list[object], content)]
    return [{"type": "text", "text": content}]


def _object(value: object) -> Entry:
    return cast(Entry, value) if isinstance(value, dict) else {}


def _backwards(transcript: Path) -> Iterator[Entry]:
    """A line that cannot be read is passed over: a write may be under way, or was cut short."""
    is_readable, unread = False, 0
    for line in _lines_backwards(transcript):
        try:
            entry = _object(json.loads(line.decode("utf-8-sig", "replace")))
        except (ValueError, RecursionError):
            entry = {}
        if "type" in entry:
            is_readable = True
            yield entry
        elif line.strip():
            unread += 1
    if unread and not is_readable:
        raise InvalidInput(f"{transcript} is not a Claude Code transcript: JSON Lines in UTF-8.")


def _lines_backwards(transcript: Path) -> Iterator[bytes]:
    """A long session's file has hundreds of megabytes, and only its end is wanted."""
    with transcript.expanduser().open("rb") as file:
        if not (end := file.seek(0, 2)):
            return
        with mmap.mmap(file.fileno(), end, access=mmap.ACCESS_READ) as content:
            while end > 0:
                start = content.rfind(b"\n", 0, end) + 1
                yield content[start:end]
                end = start - 1
