"""One hash of what is believed, free of the namespace's name, positions and record times."""

import hashlib

from ..events.sealing import canonical_json
from .rows import AliasRow, FactRow, LinkRow, MentionRow, RecordRow, SourceRow
from .snapshot import Snapshot
from .tables import TABLES


def digest(snapshot: Snapshot) -> str:
    total = hashlib.sha256()
    sources = snapshot.select(SourceRow)
    stated = {source.claim for source in sources}
    links = [link for link in snapshot.select(LinkRow) if stated >= {link.claim, link.target}]
    believed = [snapshot.select(kind) for kind in (FactRow, MentionRow, AliasRow, RecordRow)]
    for rows in (*believed, sources, links):
        for line in sorted(canonical_json([TABLES[type(row)].name, *row]) for row in rows):
            total.update(line + b"\n")
    return total.hexdigest()
