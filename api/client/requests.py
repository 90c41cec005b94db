"""A call's arguments as an HTTP request, and a failed answer as the exception that it was."""

import json
import re
import secrets
from collections.abc import Generator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import httpx2

from ...memory.core.checks import as_json
from ...runtime.errors import InvalidInput, OutcomeUnknown, RateLimited, Unavailable
from ..codes import error_of

Arguments = dict[str, Any]
"""Those that were given and are not None, so that the server's defaults apply."""

_PLACE = re.compile(r"\{(\w+)\}")
_REPORTS = ("/api/health", "/api/ready")
"""They tell of an outage in their usual body."""


class Request(NamedTuple):
    verb: str
    target: str
    """The path, where a leading `~` stands for the namespace's, and the query."""
    content: bytes | None = None
    media_type: str = "application/json"
    episode_ids: tuple[str, ...] = ()


Exchange = Generator[Request, bytes, bytes]
"""Yields requests, is sent their answers, and returns the result's JSON. It does no I/O on the
network, so both clients share it."""


def request(
    route: str,
    arguments: Arguments,
    content: bytes | None = None,
    media_type: str = "application/octet-stream",
) -> Request:
    """Arguments fill the path's places. The rest are a JSON body, or else the query."""
    verb, path = route.split()
    rest = as_json(arguments, "The arguments")
    path = _PLACE.sub(lambda place: segment(rest.pop(place[1], ""), place[1]), path)
    if content is None and verb in ("POST", "PUT", "PATCH"):
        return Request(verb, path, json.dumps(rest).encode())
    query = urlencode(rest, doseq=True, errors="replace")
    return Request(verb, f"{path}?{query}" if query else path, content, media_type)


def upload(path: str, fields: Arguments, name: str, content: bytes) -> Request:
    """A form. httpx would not send a file without a name as a file."""
    if not name.isprintable():
        raise InvalidInput("name must not hold line breaks or control characters.")
    boundary, filename = secrets.token_hex(16), re.sub(r'["\\]', r"\\\g<0>", name)
    parts = {f'"{field}"': as_text(value).encode() for field, value in fields.items()}
    parts[f'"file"; filename="{filename}"'] = content
    pieces: list[bytes] = []
    for label, part in parts.items():
        head = f"--{boundary}\r\nContent-Disposition: form-data; name={label}\r\n\r\n"
        pieces += (head.encode(), part, b"\r\n")
    body = b"".join((*pieces, f"--{boundary}--\r\n".encode()))
    return Request("POST", path, body, f"multipart/form-data; boundary={boundary}")


def as_text(value: object) -> str:
    plain = as_json(value, "The arguments")
    return plain if isinstance(plain, str) else json.dumps(plain)


def segment(value: object, name: str) -> str:
    """A dot is escaped too, or an id of two dots would climb the path."""
    if not (text := as_text(value)).strip():
        raise InvalidInput(f"{name} is empty.")
    try:
        return quote(text, safe=":").replace(".", "%2E")
    except UnicodeEncodeError:
        raise InvalidInput(f"{name} is not valid Unicode.") from None


def content_of(response: httpx2.Response, sent: Request) -> bytes:
    status, media_type = response.status_code, response.headers.get("content-type", "")
    is_report = sent.target in _REPORTS and (status, media_type) == (503, "application/json")
    if status == 200 or is_report:
        return response.content
    if (problem := _problem_in(response)) is None:
        cause = f"HTTP {status} came from something other than Hitherto. Check the URL and proxy."
        raise lost(cause, sent) if status >= 500 else Unavailable(cause)
    error = error_of(problem, status)
    if isinstance(error, OutcomeUnknown):
        error.episode_ids = tuple(problem.get("episode_ids", ()))
    if isinstance(error, RateLimited):
        with suppress(KeyError, ValueError):
            error.retry_after_s = int(response.headers["retry-after"])
    raise error


def lost(cause: str, sent: Request) -> Unavailable:
    """The request went out, and nobody knows what came of it."""
    if sent.verb == "GET":
        return Unavailable(cause)
    error = OutcomeUnknown(cause)
    error.episode_ids = sent.episode_ids
    return error


def _problem_in(response: httpx2.Response) -> dict[str, Any] | None:
    """A gateway may speak RFC 9457 too, and its 502 or 504 says nothing of the write."""
    is_problem = response.headers.get("content-type") == "application/problem+json"
    if is_problem and response.status_code not in (502, 504):
        with suppress(ValueError, TypeError, KeyError):
            problem = response.json()
            if isinstance(problem["code"], str) and isinstance(problem["detail"], str):
                return problem
    return None
