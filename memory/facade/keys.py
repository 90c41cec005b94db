"""The methods of `Memory` that make, list and revoke API keys, and act under one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Self, get_args

from ...events.api_keys import KeyRole, acting_as
from ..access import keys, results
from ..access.roles import Need, check, needs
from ..core.checks import one_of, parse
from ..core.moments import Time
from ..erasure.ledger import note_removals
from .handle import Handle


class KeyMethods(Handle):
    def with_key(self, secret: str) -> Self:
        """A cheap handle that can do only what the key allows, for as long as the key holds."""
        other = self.in_namespace(self.namespace)
        other._key = self._keyring.opened_by(str(secret).strip())
        return other

    @property
    def key_name(self) -> str | None:
        """Of the key that this handle acts under, if any."""
        return self._key.name if self._key else None

    def requires_key(self, *, cached: bool = False) -> bool:
        """Whether a key was ever made here. From then on a server must ask its callers for one.
        `cached` answers from the last look at the log, for when it is down."""
        return self._keyring.has_seen_a_key or (not cached and bool(self._keyring.held()))

    def one_call(self, *, free: bool = False) -> AbstractContextManager[None]:
        """The calls made inside count once against the key's rate, or not at all if `free`, so
        that the rate stops none of them halfway. Each still needs its role."""
        if self._key:
            self._keyring.admit(self._key, cost=0 if free else 1)
        return acting_as(self.key_name)

    @needs("read")
    def check_role(self, role: KeyRole) -> None:
        """Raises `Forbidden` as a method that needs the role would: before a long upload, say."""
        one_of(role, get_args(KeyRole), "role")
        check(self._key, Need(role), self.namespace)

    @needs("read", fields=True, in_namespace=False)
    def whoami(self) -> results.Caller:
        """This handle's key: its role, namespaces and fields."""
        held = self._key and self._keyring.held()[self._key.name]
        return results.Caller(key=held and keys.show(self._keyring, held))

    @needs("admin", everywhere=True)
    def create_key(
        self,
        name: str,
        *,
        role: KeyRole = "read",
        namespaces: Sequence[str] | None = None,
        expires: Time | None = None,
        rate: int = keys.DEFAULT_RATE,
        read_fields: Sequence[str] | None = None,
        write_fields: Sequence[str] | None = None,
    ) -> results.KeyMade:
        """`namespaces` holds names, prefixes such as `acme:*`, or `*`; by default this namespace.
        With fields, each a `Type.field` or a `Type.*`, the key reaches those and nothing else."""
        given = {"name": name, "role": role, "expires": expires, "rate": rate}
        given |= {"namespaces": [self.namespace] if namespaces is None else namespaces}
        given |= {"read_fields": read_fields, "write_fields": write_fields}
        sees_all = self._engine.storage.cypher_sees_every_namespace
        return keys.create(self._keyring, parse(keys.KeyInput, given), sees_all)

    @needs("admin", everywhere=True)
    def list_keys(self) -> results.ApiKeys:
        """Every key ever made, oldest first, without its secret."""
        held = self._keyring.held().values()
        return results.ApiKeys(keys=[keys.show(self._keyring, each) for each in held])

    @needs("admin", everywhere=True)
    def revoke_key(self, name: str) -> results.KeyChanged:
        """Takes effect at once, in every process."""
        return keys.revoke(self._keyring, name, note_removals)
