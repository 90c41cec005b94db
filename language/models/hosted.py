"""A hosted model's HTTP client, which stays away for a while from a service that has failed."""

import os
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

import httpx2
from pydantic import SecretStr

from ...runtime.errors import Unavailable
from ...runtime.network import names_loopback, needing_proxy
from .wire import PROVIDERS, ServiceCall

T = TypeVar("T")

_URGENT_TIMEOUT = httpx2.Timeout(10, connect=3)
_TIMEOUT = httpx2.Timeout(30, connect=3)
_PAUSES_S = (0.5, 2.0)
_MAX_PAUSE_S = 5
_STAY_AWAY_S = 30
_PASSING = {408, 429, 500, 502, 503, 504}
_MAYBE_TOO_LONG = {400, 413, 422}
_SAYS_TOO_LONG = re.compile(
    r"input.{0,40} too (large|long)|exceeds.{0,40} context (length|size)", re.IGNORECASE
)
_CAUSES = {
    401: "refused the key",
    403: "refused the key",
    404: "knows no such model or path",
    429: "is at its rate limit",
}


class TooLong(Unavailable):
    """The service may take the request if it is made smaller."""


class Service:
    """Thread-safe."""

    def __init__(self, provider: str, url: str | None, key: SecretStr | None, setting: str) -> None:
        """The provider's own variable is read only for the provider's own address, so that its
        key never goes to another server. `setting` names `key` in messages."""
        known = PROVIDERS[provider]
        self.url = url or known.url
        secret = key.get_secret_value().strip() if key else ""
        if not secret and self.url == known.url:
            secret = os.environ.get(known.key_variable, "").strip()
            if not secret:
                raise Unavailable(f"{self.url} needs a key: set {known.key_variable} or {setting}.")
        if not (secret.isascii() and secret.isprintable()):
            raise Unavailable(f"The key for {self.url} has a character that no key has.")
        with needing_proxy():
            self._client = httpx2.Client(
                headers={"Authorization": f"Bearer {secret}"} if secret else {},
                transport=httpx2.HTTPTransport() if names_loopback(self.url) else None,
            )
        self._failure = ""
        self._retry_at = 0.0

    def call(
        self,
        request: ServiceCall,
        read: Callable[[Any], T],
        *,
        urgent: bool,
        can_shrink: bool = False,
    ) -> T:
        """Raises Unavailable, and never quotes an error's body, which may repeat a text or the
        key. A search is waiting for an `urgent` call, so that is tried once, briefly."""
        if time.monotonic() < self._retry_at:
            raise Unavailable(self._failure)
        pauses = iter(() if urgent else _PAUSES_S)
        timeout = _URGENT_TIMEOUT if urgent else _TIMEOUT
        while True:
            may_pass, asked_s = False, 0
            try:
                response = self._client.post(
                    self.url + request.path, json=request.body, timeout=timeout
                )
                if response.is_success:
                    return read(response.json())
                status = response.status_code
                cause = f"{_CAUSES.get(status, 'did not take the request')} (HTTP {status})"
                if can_shrink and _is_too_long(response):
                    raise TooLong(f"{self.url} {cause}.")
                asked = response.headers.get("retry-after", "")
                asked_s = int(asked) if asked.isdecimal() else 0
                may_pass = status in _PASSING and asked_s <= _MAX_PAUSE_S
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                cause = f"cannot be reached ({type(error).__name__})"
                may_pass = isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
            except ValueError as error:
                cause = f"gave an answer that cannot be read ({error})"
            if not may_pass or (pause := next(pauses, None)) is None:
                break
            time.sleep(max(pause, asked_s))
        self._failure = f"{self.url} {cause}."
        self._retry_at = time.monotonic() + _STAY_AWAY_S
        raise Unavailable(self._failure)

    def close(self) -> None:
        self._client.close()


def _is_too_long(response: httpx2.Response) -> bool:
    """llama.cpp answers a long text with a 500, so only its words tell it from a fault."""
    if response.status_code == 500:
        return bool(_SAYS_TOO_LONG.search(response.text))
    return response.status_code in _MAYBE_TOO_LONG
