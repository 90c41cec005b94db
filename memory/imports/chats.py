"""ChatGPT's and Claude's conversations, as the turns that the user last saw."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypeVar, cast

from pydantic import AliasChoices, Field

from ...events.times import from_micros
from ...runtime.errors import InvalidInput
from ..core.checks import MAX_NAME_CHARS, shown
from ..core.episodes import NewEpisode
from ..core.home import Home
from ..core.ingest import new_episode
from .sources import ExportItem, Foreign, Label, parse_at, time_at

T = TypeVar("T")

_ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
_SPOKEN = ("text", "multimodal_text")
_UNSAID_BLOCKS = ("thinking", "tool_use", "tool_result")


class _Author(Foreign):
    role: str


class _Content(Foreign):
    content_type: str = "text"
    parts: list[Any] | None = None


class _GptMessage(Foreign):
    id: Label | None = None
    author: _Author
    create_time: Any = None
    content: _Content | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _GptNode(Foreign):
    message: _GptMessage | None = None
    parent: Label | None = None


class _GptChat(Foreign):
    id: Label | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    title: Label | None = None
    create_time: Any = None
    mapping: dict[str, _GptNode]
    current_node: Label | None = None


class _ClaudeBlock(Foreign):
    type: str = "text"
    text: str | None = None


class _ClaudeMessage(Foreign):
    uuid: Label
    sender: str
    text: str | None = None
    content: list[_ClaudeBlock] | None = None
    created_at: Any = None
    parent_message_uuid: Label | None = None
    attachments: list[Any] | None = None
    files: list[Any] | None = None


class _ClaudeChat(Foreign):
    uuid: Label
    name: Label | None = None
    created_at: Any = None
    chat_messages: list[_ClaudeMessage]
    current_leaf_message_uuid: Label | None = None


class _ChatTurn(NamedTuple):
    id: str
    role: str
    text: str
    """Empty for what nobody said to anybody: a tool's call, thinking, a hidden prompt."""
    at: Any
    files: int


class _Chat(NamedTuple):
    id: str
    title: str | None
    began: Any
    turns: list[_ChatTurn]
    abandoned: int


def chat_episodes(
    home: Home, product: str, items: Iterable[ExportItem], speaker: str | None
) -> tuple[list[NewEpisode], list[str]]:
    """Oldest conversation first, and notices. A chat that was branched repeats its first turns."""
    read = _from_chatgpt if product == "chatgpt" else _from_claude
    left_out = Counter[str]()
    chats = [
        list(_episodes(home, product, where, read(where, item), speaker, left_out))
        for where, item in items
    ]
    episodes: dict[str, NewEpisode] = {}
    for chat in sorted(filter(None, chats), key=lambda chat: chat[0].recorded.at):
        for episode in chat:
            episodes.setdefault(episode.recorded.episode, episode)
    notices = [f"{what}: {count:,}." for what, count in left_out.items() if count]
    return list(episodes.values()), notices


def _episodes(
    home: Home,
    product: str,
    where: str,
    chat: _Chat,
    speaker: str | None,
    left_out: Counter[str],
) -> Iterator[NewEpisode]:
    left_out["Left out messages that were edited or answered again"] += chat.abandoned
    at: datetime | None = time_at(home, where, "its time", chat.began)
    metadata = {"imported_from": product}
    metadata |= {"title": _whole(chat.title)[:MAX_NAME_CHARS]} if chat.title else {}
    for turn in chat.turns:
        place = f"{where}, message {shown(turn.id)}"
        at = time_at(home, place, "its time", turn.at) or at
        left_out["Left out attached files and pictures"] += turn.files
        role = _ROLES.get(turn.role.strip().lower())
        if role is None or not turn.text.strip():
            which = "with nothing said, such as tool calls" if role else f"by {shown(turn.role)}"
            left_out[f"Left out messages {which}"] += 1
            continue
        left_out["Messages with no time, which are dated now"] += at is None
        fields = {"id": f"{product}:{turn.id}", "text": _whole(turn.text), "role": role}
        fields |= {"at": at or from_micros(home.now()), "session": chat.id, "metadata": metadata}
        yield new_episode(home, fields | {"speaker": speaker if role == "user" else None}, place)


def _whole(text: str) -> str:
    """A reply that was stopped in the middle of an emoji ends in half of one."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _from_chatgpt(where: str, item: object) -> _Chat:
    chat = parse_at(where, _GptChat, item)
    path = _path(where, chat.mapping, chat.current_node, lambda node: node.parent)
    turns = [_gpt_turn(key, said) for key in path if (said := chat.mapping[key].message)]
    total = sum(node.message is not None for node in chat.mapping.values())
    identity = chat.id or next(iter(path), "")
    return _Chat(identity, chat.title, chat.create_time, turns, total - len(turns))


def _gpt_turn(key: str, message: _GptMessage) -> _ChatTurn:
    content, labels = message.content or _Content(), message.metadata or {}
    is_said = (
        content.content_type in _SPOKEN
        and message.recipient in (None, "all")
        and not labels.get("is_visually_hidden_from_conversation")
    )
    # A spoken turn has its transcript in an object, beside a pointer to the recording.
    parts: list[Any] = [
        cast(dict[str, Any], part).get("text") if isinstance(part, dict) else part
        for part in content.parts or ()
    ]
    texts = [part for part in parts if isinstance(part, str)]
    text = "\n".join(texts) if is_said else ""
    role = message.author.role
    return _ChatTurn(message.id or key, role, text, message.create_time, len(parts) - len(texts))


def _from_claude(where: str, item: object) -> _Chat:
    chat = parse_at(where, _ClaudeChat, item)
    messages = {message.uuid: message for message in chat.chat_messages}
    path = list(messages)
    # Older exports are a plain list, and name no parents.
    if any(message.parent_message_uuid in messages for message in messages.values()):
        leaf = chat.current_leaf_message_uuid
        path = _path(where, messages, leaf, lambda message: message.parent_message_uuid)
    turns = [_claude_turn(messages[key]) for key in path]
    return _Chat(chat.uuid, chat.name, chat.created_at, turns, len(messages) - len(turns))


def _claude_turn(message: _ClaudeMessage) -> _ChatTurn:
    # `text` joins all the blocks, thinking and stand-ins for tool calls among them.
    blocks = [b.text for b in message.content or () if b.text and b.type not in _UNSAID_BLOCKS]
    text = "\n".join(blocks) if message.content else message.text or ""
    files = max(len(message.attachments or ()), len(message.files or ()))
    return _ChatTurn(message.uuid, message.sender, text, message.created_at, files)


def _path(
    where: str, nodes: Mapping[str, T], leaf: str | None, parent_of: Callable[[T], str | None]
) -> list[str]:
    """From the root to `leaf`, or else to the last leaf."""
    if leaf not in nodes:
        parents = set(map(parent_of, nodes.values()))
        leaf = next((key for key in reversed(list(nodes)) if key not in parents), None)
    path: dict[str, None] = {}
    while leaf is not None and leaf in nodes:
        if leaf in path:
            raise InvalidInput(f"{where}: message {shown(leaf)} is its own ancestor.")
        path[leaf] = None
        leaf = parent_of(nodes[leaf])
    return list(reversed(path))
