"""The methods of `Memory` that destroy content."""

from collections.abc import Collection

from ..access.roles import needs
from ..core.checks import check_page
from ..erasure import results
from .handle import Handle


class Erasing(Handle):
    @needs("admin")
    def erase(
        self,
        episodes: Collection[str] | None = None,
        *,
        document: str | None = None,
        entity: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
    ) -> results.Erasure:
        """Destroys content and all that came of it, in history too. It cannot be undone.

        `dry_run` gives a preview. Otherwise it returns a receipt once the scrubbing is done.
        """
        from ..erasure.erase import erase
        from ..erasure.targets import target_of

        target = target_of(episodes, document, entity, everything)
        return erase(self._engine.scrubber, self._namespace, target, dry_run, self._key)

    @needs("operate")
    def erasures(self, *, limit: int = 20) -> results.Erasures:
        """The latest erasures, and whether this home has scrubbed its files of each."""
        return self._engine.scrubber.latest(self._namespace, check_page(limit, "limit"))

    @needs("admin", everywhere=True)
    def finish_erasures(self) -> None:
        """Scrubs this home of the erasures that were cut short, or made through another home."""
        self._engine.scrubber.finish_all()
