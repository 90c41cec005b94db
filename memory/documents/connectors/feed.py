"""An RSS or Atom feed: a document for each entry, with the text that the feed carries."""

import html
import io
import json
import os
from calendar import timegm
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin

import feedparser  # pyright: ignore[reportMissingTypeStubs]

from ....language.readers.pages import html_blocks
from ....runtime.errors import InvalidInput, Unavailable
from ..fetcher import Fetched, Fetcher, Network, public_url, split_url
from ..settings import SyncSource
from .interface import Listing, SourceItem, mark, never

MAX_FEED_PAGES = 100

_feedparser: Any = feedparser
_OLDER = ("next", "prev-archive")


class Feed:
    def __init__(self, source: SyncSource, allowed: list[Network]) -> None:
        query = split_url(source.source).query
        # A query may hold a token.
        self.name = public_url(source.source) + (f"?{mark(query)}" if query else "")
        self.prefix = f"{self.name}#"
        self._url = source.source
        if variable := source.secret_variable:
            self._url = os.environ.get(variable, "")
            if not self._url.startswith(("http://", "https://")):
                raise InvalidInput(f"Set {variable} to the private URL of {self.name}.")
        self._fetcher = Fetcher(allowed, trusted_host=split_url(self._url).hostname)

    def list(self, cursor: str) -> Listing | None:
        first = page = self._get(self._url, json.loads(cursor or "{}"))
        if first.body is None:
            return None
        items: dict[str, SourceItem] = {}
        visited = {self._url}
        problems: list[tuple[str, str]] = []
        while True:
            feed = self._parse(page)
            for item in map(self._item, feed.entries):
                items.setdefault(item.id, item)
            links = [each for each in feed.feed.get("links", []) if each.get("rel") in _OLDER]
            older = urljoin(page.url, links[0].get("href", "")) if links else self._url
            if older in visited:
                break
            if len(visited) == MAX_FEED_PAGES:
                problems.append((self.name, f"Read only the first {MAX_FEED_PAGES} pages."))
                break
            visited.add(older)
            page = self._get(older, {})
        listed = list(items.values())
        return Listing(listed, json.dumps(first.validators), _reach(listed), problems)

    def close(self) -> None:
        pass

    def _get(self, url: str, validators: dict[str, str]) -> Fetched:
        try:
            return self._fetcher.get(url, validators)
        except InvalidInput as error:
            raise Unavailable(str(error).replace(public_url(url), self.name)) from None

    def _parse(self, page: Fetched) -> Any:
        kind = "application/xml" + (f"; charset={page.charset}" if page.charset else "")
        # A stream, because the library opens a string as a file or a URL.
        feed = _feedparser.parse(
            io.BytesIO(page.body or b""), response_headers={"content-type": kind}
        )
        if not feed.get("version"):
            raise InvalidInput(f"{self.name} is not an RSS or Atom feed. For a page, use `ingest`.")
        if feed.bozo and not (page.body or b"").replace(b"\0", b"").rstrip().lower().endswith(
            (b"</rss>", b"</feed>", b"rdf>", b"-->")
        ):
            raise InvalidInput(f"The feed {self.name} is truncated.")
        return feed

    def _item(self, entry: Any) -> SourceItem:
        fields: dict[str, Any] = dict(entry)
        title = " ".join(block.text for block in html_blocks(_markup(fields.get("title_detail"))))
        bodies = fields.get("content") or [fields.get("summary_detail")]
        body = max(map(_markup, bodies), key=len)
        has_text = bool(html_blocks(body))
        head = f"<head><title>{html.escape(title)}</title></head>"
        page = f"<html>{head}<main>{body if has_text else html.escape(title)}</main></html>"
        published, updated = (_time(fields.get(f"{n}_parsed")) for n in ("published", "updated"))
        placed = published or updated
        identity = fields.get("id") or fields.get("link") or mark(title or body)
        link = fields.get("link", "")
        return SourceItem(
            id=self.prefix + mark(identity),
            name=title or link or self.name,
            stamp=f"{placed.isoformat() if placed else ''} {mark(page)}",
            read=lambda: page.encode(errors="replace"),
            title=title or None,
            at=updated or published,
            url=link if link.startswith(("http://", "https://")) else None,
            role="tool",
        )


def _reach(items: list[SourceItem]) -> Callable[[str], bool]:
    """A missing entry was withdrawn only if the feed goes by date and still lists older ones.

    Any other may just have dropped off its end.
    """
    dates = [_published(item.stamp) for item in items]
    if not dates or not all(dates) or dates != sorted(dates, reverse=True):
        return never
    return lambda stamp: _published(stamp) > dates[-1]


def _markup(detail: Any) -> str:
    if not detail:
        return ""
    if detail["type"] != "text/plain":
        return detail["value"]
    return "".join(f"<p>{html.escape(part)}</p>" for part in detail["value"].split("\n\n"))


def _time(parsed: Any) -> datetime | None:
    return datetime.fromtimestamp(timegm(parsed), UTC) if parsed else None


def _published(stamp: str) -> str:
    return stamp.partition(" ")[0]
