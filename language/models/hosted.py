"""A hosted model's HTTP client, which stays away for a while from a service that has failed."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import httpx2
from pydantic import SecretStr

from ...events.errors import Unavailable
from .hub import brief
from .wire import PROVIDERS, Request

T = TypeVar("T")

_TIMEOUT = httpx2.Timeout(30, connect=3)
_RETRY_AFTER_S = 30
_CAUSES = {
    401: "refused the key",
    403: "refused the key",
    404: "knows no such model or path",
    429: "is at its rate limit",
}


class Service:
    """Thread-safe."""

    def __init__(self, provider: str, url: str | None, key: SecretStr | None, setting: str) -> None:
        """The provider's own variable is read only for the provider's own address, so that its
        key never goes to another server. `setting` names `key` in messages."""
        known = PROVIDERS[provider]
        self.url = url or known.url
        secret = key.get_secret_value() if key else ""
        if not secret and self.url == known.url:
            secret = os.environ.get(known.key_variable, "")
            if not secret:
                raise Unavailable(f"{self.url} needs a key: set {known.key_variable} or {setting}.")
        secret = secret.strip()
        if not (secret.isascii() and secret.isprintable()):
            raise Unavailable(f"The key for {self.url} has a character that no key has.")
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT)
        self._failure = ""
        self._retry_at = 0.0

    def call(self, request: Request, read: Callable[[Any], T]) -> T:
        """Raises Unavailable. Its message never quotes an error's body, which may repeat a text."""
        if time.monotonic() < self._retry_at:
            raise Unavailable(self._failure)
        try:
            response = self._client.post(self.url + request.path, json=request.body)
            if response.is_success:
                return read(response.json())
            status = response.status_code
            cause = f"{_CAUSES.get(status, 'did not take the request')} (HTTP {status})"
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = f"cannot be reached ({brief(error)})"
        except ValueError as error:
            cause = f"gave an answer that cannot be read ({brief(error)})"
        self._failure = f"{self.url} {cause}."
        self._retry_at = time.monotonic() + _RETRY_AFTER_S
        raise Unavailable(self._failure)

    def close(self) -> None:
        self._client.close()
