"""A namespace of an open home: what every part of `Memory` stands on."""

from collections.abc import Callable
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from ...events.api_keys import KeyCreated
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..access.keyring import Keyring
from ..core.checks import check_namespace
from ..core.moments import KnownAt, Time
from ..core.namespace import Namespace
from ..engine import Engine
from ..settings import find_home, load_settings
from ..storage import Storage

T = TypeVar("T")


class Handle:
    def __init__(
        self, home: str | PathLike[str] | None = None, namespace: str = "default", **settings: Any
    ) -> None:
        """`settings` outrank the environment and `config.yaml`."""
        self._name = check_namespace(namespace)
        folder = find_home(home)
        chosen = load_settings(folder, settings)
        Storage(folder, chosen).check_choice()
        self._parts = Engine(folder, chosen)
        self._owns_engine = True
        self._keyring = Keyring(self._parts)
        self._key: KeyCreated | None = None
        """None for whoever opened the home: they hold its files, so nothing is kept from them."""
        self._parts.scrubber.finish_begun()
        self._parts.watch_backlog()

    @property
    def home(self) -> Path:
        return self._parts.folder

    @property
    def namespace(self) -> str:
        return self._name

    def in_namespace(self, namespace: str) -> Self:
        """A cheap handle on another namespace, good until this `Memory` is closed."""
        other = copy(self)
        other._name, other._owns_engine = check_namespace(namespace), False
        return other

    def close(self) -> None:
        """Waits for the extractions that run in the background, but never for a pause to end."""
        if self._owns_engine:
            self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _engine(self) -> Engine:
        if self._parts.is_closing:
            raise InvalidInput("This Memory is closed. Open another.")
        return self._parts

    @property
    def _namespace(self) -> Namespace:
        return self._engine.namespace(self._name)

    def _position(self, known_at: KnownAt | None) -> int:
        return self._namespace.viewpoint(None, known_at).position

    def _read(
        self, as_of: Time | None, known_at: KnownAt | None, look: Callable[[Snapshot, int], T]
    ) -> T:
        position, moment = self._namespace.viewpoint(as_of, known_at)
        return self._namespace.read_at(position, lambda snapshot: look(snapshot, moment))
