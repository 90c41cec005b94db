"""Loads the model that the settings name, and an earlier one to stand in for it."""

import threading
from contextlib import suppress
from pathlib import Path

from ...language.models.embedder import REPOSITORY, Embedder, Recipe, measure
from ...language.models.encoders import ROLE, Encoder, HostedEncoder, LocalEncoder
from ...language.models.hub import Finder, on_disk
from ...language.models.settings import ModelSettings
from ...runtime.errors import Unavailable
from .cache import VectorCache

_DEFAULT = Recipe()


class Embedders:
    """Thread-safe. Each model loads when first used."""

    def __init__(self, settings: ModelSettings, home: Path, cache: VectorCache) -> None:
        self._recipe = Recipe.of(settings)
        self._key = settings.embedding_key
        self._finder = Finder(self._recipe.source, ROLE, home)
        self._cache = cache
        self._lock = threading.Lock()
        self._opened: tuple[str, Encoder] | None = None
        self._current: Embedder | None = None
        self._former: dict[str, Embedder | None] = {}

    def current(self, *, insist: bool = False) -> Embedder:
        """Raises Unavailable with the cause. `insist` tries a download that has just failed."""
        with self._lock:
            if self._current is None:
                # Kept even if calibration fails: a service's client remembers to stay away.
                tag, encoder = self._opened = self._opened or self._open(insist)
                self._current = self._calibrated(self._recipe, tag, encoder)
            return self._current

    def former(self, tag: str) -> Embedder | None:
        """The model behind a tag, if it is on this machine. A service that the settings no longer
        name is sent nothing."""
        with self._lock:
            if tag not in self._former:
                self._former[tag] = None
                recipe, _ = self._cache.model(tag) or (_DEFAULT, None)
                is_local = recipe.provider == "local" and recipe != self._recipe
                found = on_disk(recipe.source) if is_local else None
                if found and recipe.tag(found.version) == tag:
                    with suppress(Unavailable):  # The caller falls back on keywords, and says so.
                        encoder = LocalEncoder(found, is_english=recipe.model == REPOSITORY)
                        self._former[tag] = self._calibrated(recipe, tag, encoder)
            return self._former[tag]

    def close(self) -> None:
        with self._lock:
            for model in (self._current, *self._former.values()):
                if model is not None:
                    model.close()
            if self._opened and self._current is None:
                self._opened[1].close()
            self._opened, self._current, self._former = None, None, {}

    def _open(self, insist: bool) -> tuple[str, Encoder]:
        recipe = self._recipe
        if recipe.provider != "local":
            encoder = HostedEncoder(recipe.provider, recipe.model, recipe.url, self._key)
            return recipe.tag(""), encoder
        found = self._finder.find(insist=insist)
        return recipe.tag(found.version), LocalEncoder(found, is_english=recipe.model == REPOSITORY)

    def _calibrated(self, recipe: Recipe, tag: str, encoder: Encoder) -> Embedder:
        if recipe == _DEFAULT:
            return Embedder(recipe, tag, encoder, None)
        if stored := self._cache.model(tag):
            return Embedder(recipe, tag, encoder, stored[1])
        calibration = self._cache.add_model(tag, recipe, measure(recipe, encoder))
        return Embedder(recipe, tag, encoder, calibration)
