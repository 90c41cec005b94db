"""Fetching a URL within limits on size, time, redirects and where it may lead."""

import http.client
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from ...runtime.errors import InvalidInput, TooLarge
from ..core.checks import shown

MAX_FETCH_BYTES = 50 << 20
MAX_REDIRECTS = 5
FETCH_TIMEOUT_S = 30

_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {"User-Agent": "Hitherto", "Accept": "*/*", "Accept-Encoding": "gzip"}
_KEPT_IN_URL = "%/:=&?~+!$,;'@()*[]"

Network = IPv4Network | IPv6Network

_NAT64 = IPv6Network("64:ff9b::/96")
_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")
"""Older versions of Python call most of it global."""


class Fetched(NamedTuple):
    url: str
    """After redirects."""
    body: bytes | None
    """None if a conditional request found no change."""
    charset: str | None
    validators: dict[str, str]
    """The headers that make the next request conditional."""


@dataclass(frozen=True, slots=True)
class Fetcher:
    allowed: Sequence[Network] = ()
    trusted_host: str | None = None
    """A host that the operator typed, which may therefore be a private one."""
    max_bytes: int = MAX_FETCH_BYTES
    timeout_s: float = FETCH_TIMEOUT_S

    def get(self, url: str, validators: Mapping[str, str] | None = None) -> Fetched:
        """Raises `InvalidInput` with the cause. Messages leave out the query: it may be secret."""
        name = public_url(url)
        deadline = time.monotonic() + self.timeout_s
        for _ in range(MAX_REDIRECTS + 1):
            try:
                found = self._request(url, validators or {}, deadline)
            except InvalidInput as error:
                raise type(error)(f"Cannot fetch {name}: {error}") from None
            except (OSError, http.client.HTTPException, zlib.error, ValueError) as error:
                cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
                if time.monotonic() >= deadline:
                    cause = f"it took over {self.timeout_s:g} seconds"
                raise InvalidInput(f"Cannot fetch {name}: {cause}.") from error
            if isinstance(found, Fetched):
                return found
            url = found
        raise InvalidInput(f"Cannot fetch {name}: it redirects over {MAX_REDIRECTS} times.")

    def _request(self, url: str, headers: Mapping[str, str], deadline: float) -> Fetched | str:
        parts = split_url(url)
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port or (443 if parts.scheme == "https" else 80)
        with ExitStack() as opened:
            line = opened.enter_context(self._connect(parts, port, deadline))
            # A socket's own timeout starts again with every byte that trickles in.
            spare = opened.enter_context(line.dup())
            alarm = threading.Timer(deadline - time.monotonic(), _hang_up, [spare])
            opened.callback(alarm.cancel)
            alarm.start()
            connection = http.client.HTTPConnection(host, port)
            if parts.scheme == "https":
                connection.default_port = 443
                secure = ssl.create_default_context().wrap_socket(line, server_hostname=host)
                line = opened.enter_context(secure)
            connection.sock = line
            target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            connection.request("GET", quote(target, _KEPT_IN_URL), headers={**_HEADERS, **headers})
            response = opened.enter_context(connection.getresponse())
            if response.status in _REDIRECTS and (location := response.headers["Location"]):
                return urljoin(url, quote(location, _KEPT_IN_URL + "#", "latin-1"))
            if response.status != 200 and not (response.status == 304 and headers):
                raise InvalidInput(f"the server answered {response.status}.")
            body = self._body(response) if response.status == 200 else None
        if time.monotonic() >= deadline:
            raise TimeoutError
        given = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        validators = {name: value for name in given if (value := response.headers[given[name]])}
        return Fetched(url, body, response.headers.get_content_charset(), validators)

    def _connect(self, parts: SplitResult, port: int, deadline: float) -> socket.socket:
        """Connects to the very addresses that it checked, so a second look-up cannot differ."""
        found = socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
        addresses = [str(each[4][0]) for each in found]
        is_trusted = parts.hostname == self.trusted_host
        if not is_trusted and not all(is_allowed(each, self.allowed) for each in addresses):
            raise InvalidInput(
                f"{parts.hostname} is a private, loopback or link-local address. The operator can "
                "allow it with the `allowed_networks` setting."
            )
        failure: OSError = TimeoutError()
        for tried, address in enumerate(addresses):
            if (left := deadline - time.monotonic()) > 0:
                try:
                    line = socket.create_connection((address, port), left / (len(found) - tried))
                except OSError as error:
                    failure = error
                else:
                    line.settimeout(left)
                    return line
        raise failure

    def _body(self, response: http.client.HTTPResponse) -> bytes:
        too_large = TooLarge(f"it is over the limit of {self.max_bytes:,} bytes.")
        if (response.length or 0) > self.max_bytes:
            raise too_large
        body = response.read(self.max_bytes + 1)
        is_whole = not response.length
        if len(body) <= self.max_bytes and response.headers["Content-Encoding"] == "gzip":
            unpacker = zlib.decompressobj(wbits=31)
            body, is_whole = unpacker.decompress(body, self.max_bytes + 1), unpacker.eof
        if len(body) > self.max_bytes:
            raise too_large
        if not is_whole:
            raise InvalidInput("the answer is truncated.")
        return body


def split_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise InvalidInput("That is not a valid URL.") from None
    if parts.username is not None:
        raise InvalidInput("A URL must not hold a user name or a password.")
    if not is_web:
        raise InvalidInput(f"{shown(url.partition('?')[0])} is not an http or https URL.")
    return parts


def public_url(url: str) -> str:
    return split_url(url)._replace(query="", fragment="").geturl()


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):  # The answer was complete just in time.
        line.shutdown(socket.SHUT_RDWR)


def networks(listed: str | None) -> list[Network]:
    return [ip_network(each, strict=False) for each in (listed or "").replace(",", " ").split()]


def is_allowed(address: str, allowed: Sequence[Network] = ()) -> bool:
    """Public addresses are, and those in the operator's networks."""
    found = _unwrapped(ip_address(address.partition("%")[0]))
    if any(found in network for network in allowed):
        return True
    if isinstance(found, IPv6Address) and found not in _UNICAST:
        return False
    return found.is_global and not found.is_multicast and found not in _PROTOCOL_ASSIGNMENTS


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
