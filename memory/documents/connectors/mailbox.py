"""One folder of an IMAP account: a document for each message. It never changes the mailbox."""

import imaplib
import os
import ssl
from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import imapclient  # pyright: ignore[reportMissingTypeStubs]

from ....language.readers.files import check_size
from ....runtime.errors import InvalidInput, Unavailable
from ....runtime.network import is_loopback
from ..settings import SyncSource
from .interface import Listing, SourceItem, mark, never

PASSWORD_VARIABLE = "HITHERTO_IMAP_PASSWORD"
MESSAGES_PER_PAGE = 500

_imapclient: Any = imapclient
_TIMEOUT_S = 30
_IDENTITY = "HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)"


class Mailbox:
    def __init__(self, source: SyncSource) -> None:
        variable = source.secret_variable or PASSWORD_VARIABLE
        try:
            parts = urlsplit(source.source)
            self._port = parts.port
        except ValueError:
            parts = urlsplit("")
        if parts.password is not None or not parts.hostname or not parts.username:
            raise InvalidInput(
                f"Name a mailbox as imaps://USER@HOST/FOLDER, with its password in {variable}."
            )
        self._host, self._user = parts.hostname, unquote(parts.username)
        self._folder = unquote(parts.path.strip("/")) or "INBOX"
        self._starts_secure = parts.scheme == "imaps"
        self.name = f"{parts.scheme}://{parts.netloc}/{self._folder}"
        self.prefix = f"{self.name}#"
        if not (password := os.environ.get(variable)):
            raise InvalidInput(f"Set {variable} to the password of {self.name}.")
        self._password = password
        self._client: Any = None

    def list(self, cursor: str) -> Listing | None:
        with self._explained():
            self._log_in()
            folder = self._client.select_folder(self._folder, readonly=True)
            state = ":".join(str(folder.get(n)) for n in (b"UIDVALIDITY", b"UIDNEXT", b"EXISTS"))
            if state == cursor and b"UIDNEXT" in folder:
                return None
            items: list[SourceItem] = []
            copies = Counter[str]()
            for first in range(1, folder[b"EXISTS"] + 1, MESSAGES_PER_PAGE):
                last = min(first + MESSAGES_PER_PAGE - 1, folder[b"EXISTS"])
                uids = self._client.search(f"{first}:{last}")
                page = self._client.fetch(uids, ["RFC822.SIZE", f"BODY.PEEK[{_IDENTITY}]"])
                items += [self._item(uid, page[uid], copies) for uid in uids if uid in page]
        # If another client removed a message meanwhile, the pages shifted past one that is left.
        is_whole = len(items) == folder[b"EXISTS"]
        return Listing(items, state) if is_whole else Listing(items, would_list=never)

    def close(self) -> None:
        if self._client is not None:
            with suppress(OSError, imaplib.IMAP4.error):  # The server may have hung up first.
                self._client.logout()

    def _log_in(self) -> None:
        context = ssl.create_default_context()
        self._client = _imapclient.IMAPClient(
            self._host, self._port, ssl=self._starts_secure, ssl_context=context, timeout=_TIMEOUT_S
        )
        if not self._starts_secure and not is_loopback(self._host):
            self._client.starttls(context)
        if self._password.isascii():
            self._client.login(self._user, self._password)
        else:
            self._client.plain_login(self._user, self._password)

    def _item(self, uid: int, fields: dict[bytes, Any], copies: Counter[str]) -> SourceItem:
        """Known by its headers, because a server may number its messages anew."""
        headers = next((value for key, value in fields.items() if key.startswith(b"BODY[")), b"")
        key = mark(headers or b"")
        copies[key] += 1
        identity = self.prefix + key + (f"-{copies[key]}" if copies[key] > 1 else "")
        size, name = fields[b"RFC822.SIZE"], f"{self.name};UID={uid}"
        return SourceItem(identity, name, f"{uid}:{size}", partial(self._read, uid, name, size))

    def _read(self, uid: int, name: str, size: int) -> bytes:
        check_size(size, name)
        with self._explained():
            found = self._client.fetch([uid], ["BODY.PEEK[]"])
        if not (message := found.get(uid, {}).get(b"BODY[]")):
            raise InvalidInput(f"Cannot read {name}: it was deleted during the sync.")
        return message

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except _imapclient.exceptions.LoginError:
            raise InvalidInput(f"{self.name} refused the user name or the password.") from None
        except (OSError, imaplib.IMAP4.abort) as error:
            raise Unavailable(f"Cannot reach {self.name} ({error}).") from None
        except imaplib.IMAP4.error as error:
            raise InvalidInput(f"Cannot read {self.name}: {error}") from None
