"""The graph and query results as files, for other tools."""

import os
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO

from ...graph.analysis import exports
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..core.namespace import Namespace
from ..files.delivery import deliver
from ..files.textfiles import File
from ..views.results import Table

_WRITERS = {"graphml": exports.write_graphml, "csv": exports.write_csv_zip}


def write_table(table: Table, file: IO[str]) -> None:
    exports.write_csv(file, table.columns, table.rows)


def export_graph(namespace: Namespace, position: int, file: File, format: str) -> None:
    if format not in _WRITERS:
        raise InvalidInput(f"format must be graphml or csv, not {shown(format)}.")
    _check_ending(file, format)

    def content() -> Iterator[bytes]:
        # Spooled, because a rebuild that lands meanwhile makes the reading start again.
        with TemporaryFile(dir=namespace.home.folder) as spool:

            def write(snapshot: Snapshot) -> None:
                spool.seek(0)
                spool.truncate()
                _WRITERS[format](snapshot, spool)

            namespace.read_at(position, write)
            spool.seek(0)
            yield from spool

    deliver(content(), file)


def _check_ending(file: File, format: str) -> None:
    name = os.fspath(file).lower() if isinstance(file, str | os.PathLike) else ""
    if name.endswith(".csv"):
        raise InvalidInput("The CSV export is a zip of several tables: end its name with .zip.")
    if name.endswith(".zip") and format != "csv":
        raise InvalidInput("GraphML is no zip: end its name with .graphml, or ask for csv.")
