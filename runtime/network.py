"""Loopback, and the proxy that the environment names."""

from collections.abc import Generator
from contextlib import contextmanager
from ipaddress import ip_address
from urllib.parse import urlsplit

from .errors import Unavailable

_OR_UNSET = "or unset ALL_PROXY, HTTPS_PROXY and HTTP_PROXY (lower case too)."


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def names_loopback(url: str) -> bool:
    """Such an address gets no proxy: a proxy's loopback is not ours."""
    try:
        return is_loopback(urlsplit(url).hostname)
    except ValueError:
        return False


def is_in_the_open(url: str) -> bool:
    """Whether what is sent there would cross the internet unencrypted."""
    try:
        scheme, host = urlsplit(url).scheme, urlsplit(url).hostname or ""
    except ValueError:
        return False
    try:
        return scheme == "http" and ip_address(host).is_global
    except ValueError:
        own_network = (".internal", ".local", ".localhost", ".lan", ".svc", ".home.arpa")
        return scheme == "http" and "." in host and not host.endswith(own_network)


@contextmanager
def needing_proxy() -> Generator[None]:
    """Wraps the making of an HTTP client. It never quotes the proxy's URL, which may hold a
    password, and never goes round a proxy that it cannot use."""
    from httpx2 import InvalidURL

    try:
        yield
    except ImportError as error:
        raise Unavailable(
            f"The environment names a SOCKS proxy. Run `pip install socksio` to use it, {_OR_UNSET}"
        ) from error
    except (ValueError, InvalidURL):
        raise Unavailable(
            "The environment's proxy settings cannot be read. Check NO_PROXY, and give an http://, "
            f"https:// or socks5:// URL, {_OR_UNSET}"
        ) from None
