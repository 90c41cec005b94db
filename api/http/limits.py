"""What is refused before a route sees it: a body that is too large or too deep."""

import re
from itertools import accumulate

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...memory.core.checks import MAX_FILE_BYTES, MAX_JSON_DEPTH, MAX_JSON_VALUES, MAX_REQUEST_BYTES
from ...memory.documents.requests import MAX_UPLOAD_BYTES
from .problems import Refusal

_IMPORT = re.compile(r"/v1/namespaces/[^/]+/import")
_UPLOAD = re.compile(r"/v1/namespaces/[^/]+/documents/upload")
_JSON = re.compile(r"application/([^;]*\+)?json\s*(;|$)", re.IGNORECASE)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_TOO_MANY = f"The body holds more than {MAX_JSON_VALUES:,} values. Nothing was written."
_TOO_DEEP = f"The body is nested more than {MAX_JSON_DEPTH} levels deep. Nothing was written."


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, is_import = Headers(scope=scope), _IMPORT.fullmatch(scope["path"])
        limit = MAX_FILE_BYTES if is_import else MAX_REQUEST_BYTES
        is_form = headers.get("content-type", "").lower().startswith("multipart/form-data")
        if is_form and _UPLOAD.fullmatch(scope["path"]):
            limit = MAX_UPLOAD_BYTES
        refusal = f"The request body is over the limit of {limit >> 20} MiB. Nothing was written."
        declared = headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            return await Refusal("too_large", refusal)(scope, receive, send)
        is_json = not is_import and _JSON.match(headers.get("content-type", ""))
        received, chunks = 0, list[bytes]()

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(chunk := message.get("body", b""))
            if received > limit:
                raise HTTPException(413, refusal)
            if is_json:
                chunks.append(chunk)
                if not message.get("more_body") and (excess := _excess_in(b"".join(chunks))):
                    raise HTTPException(413, excess)
            return message

        return await self._app(scope, counted, send)


def _excess_in(json: bytes) -> str | None:
    """Counts brackets and commas outside strings, because parsing is what would cost."""
    if json.count(b"[") + json.count(b"{") <= MAX_JSON_DEPTH and json.count(b",") < MAX_JSON_VALUES:
        return None
    bare = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    if bare.count(b'"') > 4 * MAX_JSON_VALUES:
        return _TOO_MANY
    signs = "".join(bare.replace(b'""', b"").decode().split('"')[::2]).encode()
    if len(signs.translate(None, b"]}")) > MAX_JSON_VALUES:
        return _TOO_MANY
    steps = memoryview(signs.translate(_STEPS, b",")).cast("b")
    return _TOO_DEEP if MAX_JSON_DEPTH + 1 in accumulate(steps[: 2 * MAX_JSON_VALUES]) else None
