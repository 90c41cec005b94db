"""Reads chat messages from JSON and JSON Lines, under the field names that chat tools use."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

from ...runtime.errors import InvalidInput
from ..core.checks import located, shown
from .jsonfiles import documents
from .times import written_time

_FIELDS = {
    "text": ("text", "content", "message", "body"),
    "at": ("at", "timestamp", "created_at", "create_time", "datetime", "date", "time", "ts"),
    "speaker": ("speaker", "name", "author", "sender", "user", "from"),
    "role": ("role",),
    "session": ("session", "session_id", "conversation_id"),
    "agent": ("agent", "agent_id"),
    "id": ("id",),
    "metadata": ("metadata",),
    "claims": ("claims",),
}
_LISTS = ("messages", "episodes")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')


class Message(NamedTuple):
    where: str
    fields: dict[str, Any] | None
    """As `ingest` takes them. None for a tool call or a picture, which has no text."""


def is_chat(name: str, start: str) -> bool:
    """By a file's name, or else by how its text starts."""
    return name.lower().endswith(_SUFFIXES) or bool(_JSON_START.match(start))


def read_messages(name: str, text: str, day_first: bool | None) -> list[Message]:
    """A file that is not JSON is one message. `day_first` is None unless the user chose."""
    if not text.strip():
        raise InvalidInput(f"{name} is empty.")
    if "\0" in text:
        raise InvalidInput(f"{name} is not text. Ingest takes plain text, JSON and JSON Lines.")
    if not is_chat(name, text):
        return [Message(name, {"text": text.strip()})]
    messages: list[Message] = []
    for document_at, document in documents(name, text):
        for where, item, inherited in _items(document_at, document, {}):
            try:
                messages.append(Message(where, _message(item, inherited, day_first)))
            except InvalidInput as error:
                raise located(error, where) from None
    return messages


def _items(
    where: str, document: Any, inherited: Mapping[str, Any]
) -> Iterator[tuple[str, dict[str, Any], Mapping[str, Any]]]:
    """The messages in a list or a conversation, each with what its conversation says of it."""
    if isinstance(document, list):
        for number, item in enumerate(cast(list[Any], document), 1):
            if isinstance(item, list):
                raise InvalidInput(f"{where}, item {number}: a message is an object, not a list.")
            yield from _items(f"{where}, item {number}", item, inherited)
        return
    if not isinstance(document, dict):
        raise InvalidInput(f"{where}: a message is a JSON object, not {shown(document)}.")
    item = cast(dict[str, Any], document)
    if isinstance(item.get("mapping"), dict) or isinstance(item.get("chat_messages"), list):
        raise InvalidInput(f"{where}: this is a ChatGPT or Claude export. Use `hitherto import`.")
    turns = _take(item, _LISTS)
    if turns is None:
        yield where, item, inherited
        return
    shared = {field: _take(item, _FIELDS[field]) for field in ("session", "at", "agent")}
    if shared["session"] is None:
        shared["session"] = _take(item, ("id",))
    stated = _take(item, ("metadata",))
    labels = {name: value for name, value in item.items() if isinstance(value, str | int | float)}
    shared["metadata"] = labels | stated if isinstance(stated, dict) else labels
    yield from _items(where, turns, {**inherited, **_present(shared)})


def _message(
    item: dict[str, Any], inherited: Mapping[str, Any], day_first: bool | None
) -> dict[str, Any] | None:
    names = [_plain_name(name) for name in item]
    if "date" in names and "time" in names:
        item["date"] = f"{_take(item, ('date',))} {_take(item, ('time',)) or ''}"
    fields = {**inherited, **_present({f: _take(item, known) for f, known in _FIELDS.items()})}
    content = fields.get("text")
    if isinstance(content, list):
        fields["text"] = content = "\n".join(filter(None, map(_part, cast(list[Any], content))))
        if not content:
            return None
    if not content and any(_plain_name(name) in ("toolcalls", "functioncall") for name in item):
        return None
    if content is None:
        raise InvalidInput(f"the message has no text (looked for: {', '.join(_FIELDS['text'])}).")
    _settle_role(fields)
    if "at" in fields:
        fields["at"] = written_time(fields["at"], day_first)
    if inherited and isinstance(fields.get("id"), int):
        # Each conversation numbers its messages afresh.
        item["id"] = fields.pop("id")
    if isinstance(fields.setdefault("metadata", {}), dict):
        fields["metadata"] = {**inherited.get("metadata", {}), **item, **fields["metadata"]}
    return fields


def _part(part: Any) -> str | None:
    text = cast(dict[str, Any], part).get("text") if isinstance(part, dict) else part
    return text if isinstance(text, str) else None


def _settle_role(fields: dict[str, Any]) -> None:
    speaker = fields.get("speaker")
    if isinstance(speaker, dict):
        author = cast(dict[str, Any], speaker)
        fields["speaker"] = speaker = author.get("name") or author.get("username")
        fields.setdefault("role", author.get("role"))
    role = fields.get("role")
    if isinstance(role, str) and role.strip().lower() in _ROLES:
        fields["role"] = _ROLES[role.strip().lower()]
    elif isinstance(role, str) and speaker is None:
        fields["speaker"] = fields.pop("role")
    elif role is None and isinstance(speaker, str) and _names_a_role(speaker):
        fields["role"] = _ROLES[fields.pop("speaker").lower()]


def _names_a_role(speaker: str) -> bool:
    """True of "AI", "bot" and "Assistant", but a short "Ai" or "Bot" may be someone's name."""
    return speaker.lower() in _ROLES and not (speaker.istitle() and len(speaker) <= 3)


def _take(item: dict[str, Any], names: tuple[str, ...]) -> Any:
    """Removes and returns the first of these fields that is not null."""
    spellings = {_plain_name(name): name for name in item}
    for name in map(_plain_name, names):
        if name in spellings and (value := item.pop(spellings[name])) is not None:
            return value
    return None


def _plain_name(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "").replace(" ", "")


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
