"""Who may use each route. Every module here adds `RULES`, which test_route_access.py walks, or
`WALKED_ELSEWHERE`: routes of another shape, which their door's own tests walk."""

from typing import NamedTuple

READ = {"read", "write", "operate", "analyst", "admin"}
WRITE = {"write", "operate", "admin"}
OPERATE = {"operate", "admin"}
ANALYSE = {"analyst", "admin"}
ADMIN = {"admin"}


class Rule(NamedTuple):
    roles: set
    body: object = None
    fields: bool = False
    """Whether a key with field permissions gets in."""
    everywhere: bool = False
