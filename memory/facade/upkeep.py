"""The methods of `Memory` that back it up and watch it."""

from ..access.roles import needs
from ..files.textfiles import File
from ..upkeep.results import Backup, Readiness
from .handle import Handle


class Upkeep(Handle):
    @needs("admin", everywhere=True)
    def backup(self, file: File) -> Backup:
        """Writes every namespace, the API keys and `config.yaml` to one file. Writers go on."""
        from ..upkeep.backups import back_up

        return back_up(self._engine, file)

    @needs("admin", everywhere=True)
    def restore(self, file: File) -> Backup:
        """Reads a backup into this home, which must be empty or share its history."""
        from ..upkeep.backups import restore

        return restore(self._engine, file)

    @needs("read", fields=True, in_namespace=False)
    def ready(self) -> Readiness:
        """Whether the log and the graph answered in the last second, and no shutdown began."""
        return Readiness(ready=self._engine.probe.is_ready())
