"""Who holds the other end of a loopback connection. Only the operating system can say."""

import os
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Literal

Address = tuple[str, int]
Peer = Literal["own", "proxy", "other account", "unknown"]

_PROXIES = ("nginx", "openresty", "haproxy")
"""They add no header unless told to, and their workers may run as the server's own account."""
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _LISTENING = 4, 20, 10


def peer_at(client: Address, server: Address) -> Peer:
    try:
        return _on_linux(client, server) if sys.platform == "linux" else by_lsof(client, server)
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"


def _on_linux(client: Address, server: Address) -> Peer:
    try:
        uid, inode = from_netlink(client, server)
    except OSError:  # Sandboxes often have none.
        uid, inode = from_proc(client, server)
    if not inode:  # A socket that has been closed has none, and is listed as root's.
        return "unknown"
    if uid != os.geteuid():
        return "other account"
    return "proxy" if _is_held_by_a_proxy(inode) else "own"


def from_netlink(client: Address, server: Address) -> tuple[int, int]:
    """The account and inode of the client's socket, as sock_diag(7) gives them."""
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    hosts = ip_address(client[0]).packed, ip_address(server[0]).packed
    request = (
        struct.pack("=IHH8x", 72, _SOCK_DIAG_BY_FAMILY, 1)
        + struct.pack("=BB2xi", family, socket.IPPROTO_TCP, -1)
        + struct.pack("!HH16s16s4xq", client[1], server[1], *hosts, -1)
    )
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.settimeout(1)
        kernel.send(request)
        answer = kernel.recv(4096)
    if struct.unpack_from("=4xH", answer)[0] != _SOCK_DIAG_BY_FAMILY:
        raise OSError("The kernel names no such socket.")
    state, uid, inode = struct.unpack_from("=17xB62xII", answer)
    return (0, 0) if state == _LISTENING else (uid, inode)


def from_proc(client: Address, server: Address) -> tuple[int, int]:
    """The same, by reading the table of all sockets, which takes milliseconds."""
    for table, prefix in (("tcp", ""), ("tcp6", "" if ":" in client[0] else "::ffff:")):
        ends = [f"{_in_hex(prefix + host)}:{port:04X}" for host, port in (client, server)]
        with Path("/proc/net", table).open() as lines:
            for fields in map(str.split, lines):
                if fields[1:3] == ends:
                    return int(fields[7]), int(fields[9])
    return 0, 0


def _in_hex(host: str) -> str:
    return "".join(f"{word:08X}" for word in memoryview(ip_address(host).packed).cast("I"))


@lru_cache(maxsize=1024)
def _is_held_by_a_proxy(inode: int) -> bool:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # The process has ended, or is another account's.
            if os.fsdecode((process / "comm").read_bytes()).startswith(_PROXIES):
                for descriptor in (process / "fd").iterdir():
                    with suppress(OSError):
                        if descriptor.readlink().name == f"socket:[{inode}]":
                            return True
    return False


def by_lsof(client: Address, server: Address) -> Peer:
    """For macOS and the BSDs. Unless it runs as root, lsof lists no other account's sockets."""
    source, target = (
        f"[{h}]:{port}" if ":" in h else f"{h}:{port}" for h, port in (client, server)
    )
    listing = subprocess.run(
        ["lsof", "-nPw", "-Fcun", f"-iTCP@{source}"],
        env={"PATH": f"{os.defpath}:/usr/sbin:/usr/local/sbin"},
        capture_output=True,
        timeout=10,
    )
    latest: dict[str, str] = {}
    for line in os.fsdecode(listing.stdout).splitlines():
        latest[line[:1]] = line[1:]
        if line == f"n{source}->{target}":
            if latest["u"] != str(os.geteuid()):
                return "other account"
            return "proxy" if latest["c"].startswith(_PROXIES) else "own"
    return "unknown"
