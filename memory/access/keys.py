"""Making, revoking and showing API keys."""

import re
import secrets
from collections.abc import Callable
from datetime import tzinfo

from pydantic import Field, StrictInt

from ...events.api_keys import KeyCreated, KeyRevoked, KeyRole
from ...events.commits import Head
from ...events.times import from_micros
from ...graph.records import schema_at
from ...runtime.errors import Conflict, InvalidInput, NotFound
from ..core.bounded import Input
from ..core.checks import check_namespace, check_text, shown
from ..core.episodes import GivenTime
from ..core.home import Home
from ..core.moments import moment
from ..core.namespace import Namespace
from .keyring import HeldKey, Keyring, digest_of
from .results import ApiKey, KeyChanged, KeyMade
from .roles import EVERYWHERE

DEFAULT_RATE = 60_000

_MAX_ITEMS = 1_000
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:@-]{0,63}")
_FIELD = re.compile(r"[^.*]+\.(?:[^.*]+|\*)")
_FIELDS = "Each a `Type.field` or a `Type.*`."


class KeyInput(Input):
    name: str = Field(description="Commits carry it in clear, and it is never used again.")
    role: KeyRole = "read"
    namespaces: list[str] = Field(
        min_length=1, max_length=_MAX_ITEMS, description="Names, prefixes such as `acme:*`, or `*`."
    )
    expires: GivenTime | None = Field(None, description="A bare date means the end of that day.")
    rate: StrictInt = Field(DEFAULT_RATE, ge=1, le=10**9, description="Calls a minute.")
    read_fields: list[str] | None = Field(None, max_length=_MAX_ITEMS, description=_FIELDS)
    write_fields: list[str] | None = Field(None, max_length=_MAX_ITEMS, description=_FIELDS)


def create(keyring: Keyring, given: KeyInput, cypher_sees_all: bool) -> KeyMade:
    secret = f"hk_{secrets.token_hex(24)}"
    key = _checked(given, digest_of(secret), keyring.reserved.zone)
    if keyring.is_expired(key):
        raise InvalidInput(f"expires: {shown(given.expires)} is in the past.")

    def name_is_free(head: Head) -> None:
        if key.name in keyring.held():
            raise Conflict(
                f"A key was named {key.name} before. Commits name their key, so a name is never "
                "used again: choose another."
            )

    notices = _unknown_fields(keyring.reserved.home, key)
    if key.role == "analyst" and (reason := why_no_cypher(key, cypher_sees_all)):
        notices.append(reason)
    position = keyring.reserved.append([key], name_is_free).position
    made = show(keyring, keyring.held()[key.name])
    return KeyMade(position=position, key=made, secret=secret, notices=notices)


def revoke(keyring: Keyring, name: str, note: Callable[[Namespace], None]) -> KeyChanged:
    """`note` copies the revocation to the home's ledger."""
    if check_text(name, "name") not in keyring.held():
        # The name is not repeated, in case it is a secret.
        raise NotFound("No key has that name. Give its name, as the list of keys shows it.")
    position = keyring.reserved.append([KeyRevoked(name=name)]).position
    note(keyring.reserved)
    return KeyChanged(position=position, key=show(keyring, keyring.held()[name]))


def show(keyring: Keyring, held: HeldKey) -> ApiKey:
    key, revoked_at = held.key, held.revoked_at
    return ApiKey(
        **key.model_dump(exclude={"type", "version", "digest"}),
        status="revoked" if revoked_at else "expired" if keyring.is_expired(key) else "active",
        created_at=from_micros(held.created_at),
        created_by=held.created_by,
        revoked_at=None if revoked_at is None else from_micros(revoked_at),
    )


def why_no_cypher(key: KeyCreated, cypher_sees_all: bool) -> str | None:
    if not cypher_sees_all or EVERYWHERE in key.namespaces:
        return None
    return (
        f"The key {key.name} cannot run Cypher. On Neo4j a query sees every namespace, so it needs "
        "a key for all of them. SQL and exports of the graph work with this one."
    )


def _checked(given: KeyInput, digest: str, zone: tzinfo) -> KeyCreated:
    if not _NAME.fullmatch(given.name):
        raise InvalidInput(
            f"{shown(given.name)} is not a key's name: use 1 to 64 letters, digits and . _ : @ -, "
            "with a letter or digit first."
        )
    for pattern in set(given.namespaces) - {EVERYWHERE}:
        check_namespace(pattern.removesuffix("*"))
    reads, writes = given.read_fields or [], given.write_fields or []
    for path in (*reads, *writes):
        if not _FIELD.fullmatch(check_text(path, "A field")):
            raise InvalidInput(f"{shown(path)} does not name a field: use Type.field or Type.*")
    if not reads and not writes and (given.read_fields, given.write_fields) != (None, None):
        raise InvalidInput("The list of fields is empty. To allow all of memory, leave it out.")
    if writes and given.role != "write":
        raise InvalidInput("A key with fields to write needs the role write.")
    if reads and given.role not in ("read", "write"):
        raise InvalidInput("A key with field permissions has the role read or write.")
    expires = given.expires
    return KeyCreated(
        name=given.name,
        digest=digest,
        role=given.role,
        namespaces=tuple(dict.fromkeys(given.namespaces)),
        expires=None if expires is None else moment(expires, "expires", zone, end_of_day=True),
        rate=given.rate,
        read_fields=tuple(dict.fromkeys(reads)),
        write_fields=tuple(dict.fromkeys(writes)),
    )


def _unknown_fields(home: Home, key: KeyCreated) -> list[str]:
    """Not an error, as the schema may come later."""
    paths = {*key.read_fields, *key.write_fields}
    notices: list[str] = []
    for namespace in (each for each in key.namespaces if paths and not each.endswith("*")):
        types = Namespace(home, namespace).read(schema_at).types
        known = {f"{kind.name}.{name}" for kind in types for name in (*kind.by_name, "*")}
        if unknown := sorted(paths - known):
            notices.append(f"The schema of namespace {namespace} has no {', '.join(unknown)}.")
    return notices
