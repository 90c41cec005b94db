"""The console's place in the server: its page at `/`, and its files under `/console`."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# The system's own table may call a script plain text, and a browser then refuses to run it.
_MEDIA_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        if media_type := _MEDIA_TYPES.get(Path(path).suffix):
            response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        return response


def mount(app: FastAPI) -> None:
    """The files need no key: they hold no memory, and they are what asks for the key."""
    files = _Files(directory=Path(__file__).with_name("static"))

    async def console(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.add_route("/", console, include_in_schema=False)
    app.mount("/console", files)
