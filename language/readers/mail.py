"""E-mail: one message, or an mbox of them. The sender is the speaker."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email import errors, message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import getaddresses, parsedate_to_datetime
from itertools import groupby
from typing import cast

from ...runtime.errors import Unavailable
from .blocks import BadFile, Block, ParsedFile, ParserStopped, ReadOptions, iso_date
from .characters import clean, declared_encoding, decode, one_line
from .pages import html_blocks
from .text import paragraphs

ReadAttachment = Callable[[bytes, str, ReadOptions], ParsedFile]

_SEPARATOR = re.compile(rb"^From \S.*\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_FORWARDED = re.compile(
    r"^(?:-+ ?(?:Original|Forwarded) Message ?-+|Begin forwarded message:|From: .*\nSent: )",
    re.IGNORECASE | re.MULTILINE,
)
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_TRANSFER = "Content-Transfer-Encoding"
_ATTACHMENT_LEVEL = 2


def read_mailbox(data: bytes, options: ReadOptions, attachment: ReadAttachment) -> ParsedFile:
    blocks: list[Block] = []
    notices: list[str] = []
    for number, raw in enumerate(_SEPARATOR.split(_as_sent(data))[1:], 1):
        try:
            message = read_message(_ESCAPED_FROM.sub(rb"\1", raw), options, attachment)
        except BadFile as error:
            notices.append(f"Left out message {number}: {error}.")
            continue
        blocks.append(Block(message.title or "(no subject)", 1))
        blocks += [block._replace(at=block.at or message.at) for block in message.blocks]
        notices += [f"Message {number}: {notice}" for notice in message.notices]
    if notices and not blocks:
        raise BadFile(notices[0].removeprefix("Left out ").removesuffix("."))
    dates = [block.at for block in blocks if block.at and block.at.tzinfo]
    return ParsedFile(blocks, at=max(dates, default=None), notices=tuple(notices))


def read_message(data: bytes, options: ReadOptions, attachment: ReadAttachment) -> ParsedFile:
    message = message_from_bytes(_as_sent(data), policy=policy.default)
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise BadFile("it is encrypted. Save a decrypted copy")
    if any(isinstance(defect, _CUT_SHORT) for defect in message.defects):
        raise BadFile("it is truncated (its last part never ends)")
    headers = {name: _header(message, name, options) for name in ("From", "To", "Cc", "Subject")}
    sender = next((name or address for name, address in getaddresses([headers["From"]])), None)
    blocks: list[Block] = []
    attached: list[Block] = []
    notices: list[str] = []
    at = _date(message)
    if at is None and _raw_header(message, "Date"):
        notices.append("Its Date header is not a date, so it is dated when it arrived.")
    for part in _parts(message):
        name = one_line(part.get_filename() or "")
        if part.get_content_maintype() == "text" and not name and not part.is_attachment():
            blocks += [block._replace(speaker=sender or None) for block in _body(part, options)]
        elif part.get_content_maintype() != "image" or "Content-ID" not in part:
            name = name or "attachment"
            try:
                inner = replace(options, encoding=_charset(part) or options.encoding)
                reading = attachment(_payload(part), name, inner)
            except ParserStopped:
                raise
            except (BadFile, Unavailable) as error:
                notices.append(f"Left out {name}: {str(error).removesuffix('.')}.")
                continue
            attached += [Block(name, _ATTACHMENT_LEVEL), *map(_demoted, reading.blocks)]
            notices += reading.notices
    subject = headers.pop("Subject")
    envelope = "\n".join(f"{name}: {value}" for name, value in headers.items() if value)
    everything = [Block(envelope, prose=False), *blocks, *attached]
    return ParsedFile(everything, subject or None, at, tuple(notices))


def _as_sent(data: bytes) -> bytes:
    """Undoes what an editor does to a message when it saves it."""
    if b"\0" in data[:4] or data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        data = clean(decode(data)).encode()
    return re.sub(rb"\r+\n|\r", b"\n", data).lstrip()


def _header(message: EmailMessage, name: str, options: ReadOptions) -> str:
    raw = _raw_header(message, name).encode(errors="surrogateescape")
    charset = None if raw.isascii() else next(filter(None, map(_charset, message.walk())), None)
    text = one_line(decode(raw, options.encoding or charset))
    # As a subject, because the parser of addresses drops what it cannot make out.
    return one_line(str(policy.default.header_factory("Subject", text)))


def _raw_header(message: EmailMessage, name: str) -> str:
    return next((str(v) for key, v in message.raw_items() if key.lower() == name.lower()), "")


def _date(message: EmailMessage) -> datetime | None:
    raw = _raw_header(message, "Date")
    try:
        at = parsedate_to_datetime(raw)
    except (ValueError, OverflowError):
        return iso_date(raw)
    return at.replace(tzinfo=UTC) if "-0000" in raw else at


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    if part.get_content_maintype() != "multipart":
        if "signature" not in part.get_content_subtype():
            yield part
        return
    children = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        plain = [
            c for c in children if c.get_content_type() == "text/plain" and _payload(c).strip()
        ]
        children = plain[:1] or children[-1:]
    for child in children:
        yield from _parts(child)


def _payload(part: MIMEPart) -> bytes:
    if part.is_multipart():  # A message that is attached whole.
        return cast(MIMEPart, part.get_payload(0)).as_bytes()
    # With a space after its name, the library would leave the encoding undone.
    if encoding := part.get(_TRANSFER):
        part.replace_header(_TRANSFER, encoding.strip())
    return cast(bytes, part.get_payload(decode=True) or b"")


def _charset(part: MIMEPart) -> str | None:
    """ASCII is only the default, so it says nothing of other bytes."""
    label = part.get_content_charset()
    return None if label == "us-ascii" else declared_encoding(label)


def _body(part: MIMEPart, options: ReadOptions) -> list[Block]:
    text = clean(decode(_payload(part), _charset(part) or options.encoding))
    if part.get_content_subtype() == "html":
        own, *quoted = re.split(r"(?i)(?=<blockquote)", text, maxsplit=1)
        return html_blocks(own) + _quoted(html_blocks("".join(quoted)))
    end = found.start() if (found := _FORWARDED.search(text)) else len(text)
    blocks: list[Block] = []
    for is_quoted, lines in groupby(text[:end].split("\n"), lambda line: line[:1] == ">"):
        if is_quoted:
            blocks += _quoted(paragraphs("\n".join(line.lstrip("> ") for line in lines)))
        else:
            blocks += paragraphs("\n".join(lines))
    return blocks + _quoted(paragraphs(text[end:]))


def _quoted(blocks: list[Block]) -> list[Block]:
    """Someone else's words, which must not become facts about the sender."""
    return [Block(f"> {block.text}", prose=False) for block in blocks]


def _demoted(block: Block) -> Block:
    return (
        block if block.level is None else block._replace(level=block.level + _ATTACHMENT_LEVEL + 1)
    )
