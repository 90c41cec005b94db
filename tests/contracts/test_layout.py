"""Imports point one way, and the heavy ones wait until they are needed."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from paths import ROOT

from hitherto import results

GUIDE = (ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8")
EVENT_TYPES = ("events.claims", "events.edits", "events.records")


def table(heading):
    """The rows under a heading of ARCHITECTURE.md, each cell as the names that it quotes."""
    rows = GUIDE.split(f"| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
    return [[re.findall(r"`([\w./]+?)/?`", cell) for cell in row.split("|")[1:-1]] for row in rows]


MAY_IMPORT = {row[0][0]: row[2] for row in table("Folder | Its job") if row[0] != ["plugins"]}
MAY_IMPORT["memory"] = [name for name in MAY_IMPORT if name not in ("memory", "api")]
MAY_IMPORT["api"] = ["results", *EVENT_TYPES, *set(MAY_IMPORT["api"]) - {"events"}]
SOURCES = [path for layer in MAY_IMPORT for path in (ROOT / layer).rglob("*.py")]


def our_imports(path):
    package = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom) and "hitherto" in ast.unparse(node):
            yield ast.unparse(node)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    allowed = tuple(f"{name}." for name in (layer, *MAY_IMPORT[layer]))
    imports = [(path, name) for path in (ROOT / layer).rglob("*.py") for name in our_imports(path)]

    assert imports
    assert [(path, name) for path, name in imports if not f"{name}.".startswith(allowed)] == []


def sibling_imports():
    """For each file or folder, the others in its folder that anything in it imports."""
    edges = defaultdict(set)
    for path in SOURCES:
        own = path.relative_to(ROOT).with_suffix("").parts
        for name in our_imports(path):
            other = name.split(".")
            if (ROOT / "/".join(other[:-1]) / "__init__.py").exists() and not any(
                (ROOT / ("/".join(other) + ending)).exists() for ending in ("", ".py")
            ):
                other[-1] = "__init__"
            depth = next((n for n, part in enumerate(own) if [part] != other[n : n + 1]), None)
            if depth is not None:
                edges[own[: depth + 1]].add(tuple(other[: depth + 1]))
    return edges


def test_no_folder_has_a_cycle_at_any_depth():
    edges = sibling_imports()

    assert ("memory", "core") in edges["memory", "edits"]
    assert len(list(TopologicalSorter(edges).static_order())) >= len(edges)


def test_each_part_of_memory_imports_only_those_above_it():
    order = [row[0][0].removesuffix(".py") for row in table("Part of `memory/`")]
    parts = {own[1]: used for own, used in sibling_imports().items() if own[:-1] == ("memory",)}

    assert set(parts) <= set(order)
    for part, used in parts.items():
        assert {name for _, name in used} <= set(order[: order.index(part)]), part


def test_the_core_imports_no_feature():
    files = [name for row in table("File") for name in row[0]]
    imported = {name for file in files for name in our_imports(ROOT / file)}
    features = ("search.", "api.", "language.llm.", "language.local.", "memory.")

    assert len(files) > 30
    assert {name for name in imported if name.startswith(features)} == {
        name for name in imported if name.startswith("memory.core.")
    }


def test_the_guide_names_only_files_that_exist():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", GUIDE)

    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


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


def test_a_class_name_means_one_thing():
    """A public result may share the name of what it shows."""
    homes = defaultdict(list)
    for path in SOURCES:
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(ROOT)))

    assert {n: at for n, at in homes.items() if len(at) > 1 + hasattr(results, n)} == {}
