"""The methods of `Memory` that back it up and watch it."""

from ..access.roles import needs
from ..files.textfiles import File
from ..operations.results import Backup, Readiness
from .handle import Handle


class Upkeep(Handle):
    @needs("admin", everywhere=True)
    def backup(self, file: File, *, ledger_only: bool = False) -> Backup:
        """Writes every namespace, the API keys and `config.yaml` to one file. Writers go on.

        `ledger_only` writes just the list of erasures and revocations, which holds no content.
        """
        from ..operations.backups.backup import back_up, back_up_ledger

        write = back_up_ledger if ledger_only else back_up
        return write(self._engine, self._engine.storage.log_name, file)

    @needs("admin", everywhere=True)
    def restore(self, file: File, *, ledger: File | None = None) -> Backup:
        """Reads a backup into this home, which must be empty or share its history.

        It applies the later erasures and revocations that this home knows of, and those of
        `ledger`: a ledger, a newer backup or another home.
        """
        from ..operations.backups.restore import restore

        engine = self._engine
        return restore(engine.scrubber, engine.storage, engine.settings, file, ledger)

    @needs("read", fields=True, in_namespace=False)
    def ready(self) -> Readiness:
        """Whether the log and the graph answered in the last second, and no shutdown began."""
        return Readiness(ready=self._engine.probe.is_ready())
