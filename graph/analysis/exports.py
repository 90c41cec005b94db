"""The analyst's graph as files for other tools. Stored text never becomes markup or a formula."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import escape

from ..snapshot import Snapshot
from . import property_graph
from .queries import instant

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r\n']|[\s\x00-\x1f]*[-=+@＝＋－＠]")


def write_graphml(snapshot: Snapshot, file: IO[bytes]) -> None:
    file.writelines(f"{line}\n".encode() for line in _graphml(snapshot))


def write_csv_zip(snapshot: Snapshot, file: IO[bytes]) -> None:
    """One table for each label and each edge type, the empty ones included."""
    headers = {label: list(properties) for label, properties in property_graph.NODES.items()}
    headers |= {kind: ["source", "target"] for kind in property_graph.EDGES}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in _tables(snapshot):
            _add_table(archive, name, headers.pop(name), rows)
        for name, header in headers.items():
            _add_table(archive, name, header, ())


def write_csv(file: IO[str], header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, as does text that starts with
    one, so that taking off one apostrophe always gives the original."""
    # All in quotes, lest a spreadsheet that splits at semicolons find a formula inside a cell.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def as_text(value: object) -> str:
    if isinstance(value, datetime):
        return instant(value)
    if isinstance(value, str | None):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _cell(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else as_text(value)


def _tables(snapshot: Snapshot) -> Iterator[tuple[str, Iterable[Iterable[object]]]]:
    for label, nodes in groupby(property_graph.nodes(snapshot), key=lambda node: node.label):
        yield label, (node.properties.values() for node in nodes)
    for kind, edges in groupby(property_graph.edges(snapshot), key=lambda edge: edge.type):
        yield kind, ((edge.source, edge.target) for edge in edges)


def _add_table(
    archive: zipfile.ZipFile, name: str, header: list[str], rows: Iterable[Iterable[object]]
) -> None:
    # Excel takes a file without a byte order mark for a legacy encoding.
    entry = archive.open(f"{name}.csv", "w", force_zip64=True)
    with io.TextIOWrapper(entry, "utf-8-sig", newline="") as file:
        write_csv(file, header, rows)


def _graphml(snapshot: Snapshot) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    kinds = {name: kind for label in property_graph.NODES.values() for name, kind in label.items()}
    for name, kind in {"label": "text", **kinds}.items():
        declared = {"boolean": "boolean", "number": "double"}.get(kind, "string")
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{declared}"/>'
    yield '<key id="type" for="edge" attr.name="type" attr.type="string"/>'
    yield '<graph edgedefault="directed">'
    for label, properties in property_graph.nodes(snapshot):
        identity = _node_id(label, str(properties["id"]))
        yield f'<node id="{identity}">{_data({"label": label, **properties})}</node>'
    for kind, *ends in property_graph.edges(snapshot):
        source, target = map(_node_id, property_graph.EDGES[kind], ends)
        yield f'<edge source="{source}" target="{target}">{_data({"type": kind})}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _node_id(label: str, identity: str) -> str:
    """GraphML's ids are XML name tokens, which hold few kinds of character."""
    return f"{label}:" + quote(identity, safe="").replace("~", "%7E").replace("%", ":")


def _data(properties: Mapping[str, object]) -> str:
    return "".join(
        f'<data key="{name}">{_xml_text(as_text(value))}</data>'
        for name, value in properties.items()
        if value is not None
    )


def _xml_text(text: str) -> str:
    """XML 1.0 cannot hold most control characters, not even as references."""
    spelled = _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return escape(spelled, {"\r": "&#13;"})
