"""The methods of `Memory` that put it right."""

from ..access.roles import needs
from ..edits import aliases, retraction
from ..views import results
from .handle import Handle


class Correcting(Handle):
    @needs("write")
    def retract(self, episode: str, *, reason: str | None = None) -> results.Retracted:
        """Withdraws an episode and reopens what it had closed. Earlier `known_at`s keep it."""
        return retraction.retract(self._namespace, episode, reason)

    @needs("write")
    def add_alias(self, alias: str, entity: str, *, author: str | None = None) -> results.Written:
        """Makes two names one entity, and so their timelines one."""
        return aliases.add_alias(self._namespace, alias, entity, author)

    @needs("write")
    def remove_alias(self, alias: str, *, author: str | None = None) -> results.Written:
        return aliases.remove_alias(self._namespace, alias, author)
