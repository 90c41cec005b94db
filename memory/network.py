"""What the doors need of `events/network.py`, which lies below them because models use it too."""

from ..events.network import is_loopback, names_loopback, needing_proxy

__all__ = ["is_loopback", "names_loopback", "needing_proxy"]
