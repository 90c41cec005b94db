"""Imports point one way, and the heavy ones wait until they are needed."""

import ast
import subprocess
import sys

import pytest
from paths import ROOT

MAY_IMPORT = {
    "runtime": (),
    "events": ("runtime",),
    "language": ("runtime", "events"),
    "graph": ("runtime", "events"),
    "projector": ("runtime", "events", "graph"),
    "search": ("runtime", "events", "graph", "language"),
    "memory": ("runtime", "events", "language", "graph", "projector", "search"),
    "api": ("results", "memory", "runtime", "events.claims", "events.edits", "events.records"),
}


def our_imports(path):
    package = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom) and "hitherto" in ast.unparse(node):
            yield ast.unparse(node)


@pytest.mark.parametrize("layer", [name for name in MAY_IMPORT if (ROOT / name).is_dir()])
def test_imports_point_one_way(layer):
    allowed = tuple(f"{name}." for name in (layer, *MAY_IMPORT[layer]))
    imports = [(path, name) for path in (ROOT / layer).rglob("*.py") for name in our_imports(path)]

    assert imports
    assert [(path, name) for path, name in imports if not f"{name}.".startswith(allowed)] == []


def back_end_switches(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    yield from (ast.unparse(node) for node in attributes if node.attr in ("kafka", "neo4j"))
    adapters = ("events.kafka.", "graph.neo4j.")
    yield from (name for name in our_imports(path) if f"{name}.".startswith(adapters))


def test_only_storage_knows_which_back_end_is_chosen():
    layers = ("memory", "api", "projector")
    paths = [path for layer in layers for path in (ROOT / layer).rglob("*.py")]
    knowing = {
        path for path in paths if path.name != "settings.py" and any(back_end_switches(path))
    }

    assert knowing == {ROOT / "memory" / "storage.py"}


def test_the_command_starts_without_the_heavy_libraries():
    script = "import sys, hitherto.api.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert {"numpy", "onnxruntime", "fastapi", "dateparser", "yaml"}.isdisjoint(loaded)
    assert "hitherto.language.english.terms" not in loaded
