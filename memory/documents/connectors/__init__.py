"""The places that documents are synced from, each behind `Connector`."""

from pathlib import Path
from typing import TYPE_CHECKING

from ....runtime.errors import InvalidInput
from ....runtime.extras import needing_extra
from ..settings import SyncSource
from .interface import Connector

if TYPE_CHECKING:
    from ..fetcher import Network


def connect(source: SyncSource, allowed: "list[Network]", home: Path) -> Connector:
    scheme, is_url, _ = source.source.partition("://")
    match scheme.lower() if is_url else None:
        case None:
            from .folder import LocalFolder

            return LocalFolder(source.source, home)
        case "http" | "https":
            with needing_extra("connectors"):
                from .feed import Feed
            return Feed(source, allowed)
        case "s3":
            with needing_extra("connectors"):
                from .bucket import Bucket
            return Bucket(source)
        case "imap" | "imaps":
            with needing_extra("connectors"):
                from .mailbox import Mailbox
            return Mailbox(source)
        case _:
            raise InvalidInput(
                f"Cannot sync from {scheme}://. Give a folder, a feed's URL, s3://BUCKET/PREFIX "
                "or imaps://USER@HOST/FOLDER."
            )
