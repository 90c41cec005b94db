"""Reads the public surface from the code, as traits of its parts.

`python tests/support/surface.py` records it in surface.txt, unless that would break a promise.
"""

import enum
import inspect
import json
import re
import sys
import tempfile
import tomllib
import types
import typing
from collections import defaultdict

from fastapi.testclient import TestClient
from paths import ROOT
from pydantic import BaseModel
from route_rules import OTHER_PROTOCOLS
from typer.main import get_command

import hitherto
from hitherto import results
from hitherto.api.cli.app import app as commands
from hitherto.api.codes import ERRORS
from hitherto.api.http.problems import Problem
from hitherto.api.mcp.tools import TOOLS
from hitherto.api.server import create_app
from hitherto.events.records import Schema
from hitherto.graph.analysis.property_graph import EDGES, NODES
from hitherto.graph.sql.tables import HISTORY, of_schema
from hitherto.memory.core import checks
from hitherto.memory.settings import Settings

RECORDED = ROOT / "tests/contracts/surface.txt"
DEMANDS = ("needs ", "gives ")
"""Such a trait asks something of the caller, so it may go but not come. Others may come, not go."""

_BOUNDS = {"minimum": "at least", "minLength": "at least", "minItems": "at least"}
_BOUNDS |= {"maximum": "at most", "maxLength": "at most", "maxItems": "at most"}
_BOUNDS |= {"exclusiveMinimum": "more than"}
_BOUND = re.compile(r"(needs (?:at least|more than|at most)) (\S+)")


def current(*only):
    traits = defaultdict(set)
    for read in only or (
        python,
        _results,
        _commands,
        _server,
        _tools,
        _settings,
        _queries,
        _limits,
        _packaging,
    ):
        for part, found in read():
            traits[part] |= set(found)
    return dict(traits)


def recorded():
    lines = RECORDED.read_text(encoding="utf-8").splitlines()
    parts = (line.split(" | ") for line in lines)
    return {part: set(traits) for part, *traits in parts}


def broken(promised, found):
    """How a program that relies on `promised` could fail with `found`."""
    for part, traits in promised.items():
        if part not in found:
            yield f"{part} is gone"
            continue
        for trait in sorted(traits - found[part]):
            if not trait.startswith(DEMANDS):
                yield f"{part} lost: {trait}"
        for trait in sorted(found[part] - traits):
            if trait.startswith(DEMANDS) and not any(_is_looser(trait, old) for old in traits):
                yield f"{part} now {trait}"


def _is_looser(new, old):
    new, old = _BOUND.fullmatch(new), _BOUND.fullmatch(old)
    if not (new and old and new[1] == old[1]):
        return False
    return (float(new[2]) > float(old[2])) == new[1].endswith("most")


def python():
    for name in sorted({*hitherto.__all__, *hitherto._LAZY}):
        kind, part = getattr(hitherto, name), f"python {name}"
        bases = (base for base in kind.__mro__[1:-1] if _is_public(base))
        yield part, (f"is a {base.__name__}" for base in bases)
        if not issubclass(kind, Exception):
            yield from _signature(part, kind.__init__)
        for member in sorted(_own_members(kind)):
            found = getattr(kind, member)
            original = inspect.unwrap(getattr(hitherto.Memory, member, None))
            if kind is not hitherto.Memory and inspect.unwrap(found) is original:
                yield part, [f"has Memory.{member}"]
                continue
            yield f"{part}.{member}", _access(getattr(found, "need", None))
            if callable(found):
                yield from _signature(f"{part}.{member}", found)


def _is_public(kind):
    return kind.__name__ in hitherto.__all__ or not kind.__module__.startswith(("hitherto", "abc"))


def _own_members(kind):
    ours = (base for base in kind.__mro__ if base.__module__.startswith("hitherto"))
    return {name for base in ours for name in vars(base) if not name.startswith("_")}


def _access(need):
    if need:
        yield f"needs the role {need.role}"
        yield from ["needs a key for all namespaces"] * need.everywhere
        yield from ["takes field permissions"] * need.fields


def _signature(part, function):
    signature = inspect.signature(function)
    if signature.return_annotation not in (signature.empty, None):
        yield part, (f"gives {kind}" for kind in _kinds(signature.return_annotation))
    for place, each in enumerate(list(signature.parameters.values())[1:], 1):
        traits = [f"takes {kind}" for kind in _kinds(each.annotation)]
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            traits.append(f"in place {place}")
        if each.default is not each.empty:
            traits.append(f"default {each.default!r}")
        elif each.kind is not each.VAR_KEYWORD:
            yield part, [f"needs {each.name}"]
        yield f"{part}({each.name})", traits


def _kinds(annotation):
    """Each alternative by itself, so that one more is one more trait."""
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return [kind for each in inner for kind in _kinds(each)]
    if origin is typing.Literal:
        return list(map(repr, inner))
    if origin is typing.Annotated:
        return _kinds(inner[0])
    if origin and inner:
        items = next(each for each in reversed(inner) if each is not ...)
        return [f"{origin.__name__} of {kind}" for kind in _kinds(items)]
    if isinstance(annotation, enum.EnumType):
        return [repr(each.value) for each in annotation]
    if isinstance(annotation, str):
        return annotation.split(" | ")
    if annotation in (None, types.NoneType):
        return ["None"]
    return [getattr(annotation, "__forward_arg__", None) or annotation.__name__]


def _results():
    for name in results.__all__:
        kind = getattr(results, name)
        if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
            yield f"result {name}", (f"gives {each}" for each in _kinds(kind))
            continue
        kind.model_rebuild()
        for field, info in kind.model_fields.items():
            # A status may gain values, but none may be renamed.
            kinds = _kinds(info.annotation)
            traits = (f"can be {each}" if "'" in each else f"gives {each}" for each in kinds)
            yield f"result {name}.{field}", traits


def _commands(command=None, part="command hitherto"):
    command = command or get_command(commands)
    yield part, ()
    place = 0
    for each in command.params:
        if each.param_type_name == "argument":
            place += 1
            names = [f"argument {place}"]
        else:
            names = [*each.opts, *each.secondary_opts]
        traits = [f"takes {kind}" for kind in _kinds(each.type_descriptor.annotation)]
        if each.default is not None and not callable(each.default):
            traits.append(f"default {each.default}")
        for bound, words in (("min", "at least"), ("max", "at most")):
            if (value := getattr(each, bound)) is not None:
                traits.append(f"needs {words} {value}")
        yield part, [f"needs {names[0]}"] * each.required
        yield from ((f"{part} {name}", traits) for name in names)
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{part} {name}")


def _server():
    with (
        tempfile.TemporaryDirectory() as home,
        hitherto.Memory(home, embeddings="none", kafka="", neo4j="") as memory,
        TestClient(create_app(memory), base_url="http://localhost") as client,
    ):
        document = client.get("/openapi.json").json()
        metrics = client.get("/metrics").text
    # test_route_access.py holds these lists to the routes that OpenAPI leaves out.
    yield from ((f"route {route}", ()) for route in OTHER_PROTOCOLS)
    shared = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            part = f"route {verb.upper()} {path.replace('/v1/namespaces/{namespace}', '~')}"
            answers = re.findall(r'schemas/([^"]+)', json.dumps(operation["responses"]["200"]))
            yield part, [f"is named {operation['operationId']}", *(f"gives {a}" for a in answers)]
            for each in operation.get("parameters", ()):
                if each["in"] != "path":
                    yield part, [f"needs ?{each['name']}"] * each.get("required", False)
                    yield from _schema(f"{part} ?{each['name']}", each["schema"], shared)
            body = operation.get("requestBody", {})
            yield part, ["needs a body"] * body.get("required", False)
            for media_type, content in body.get("content", {}).items():
                yield part, [f"takes {media_type}"]
                yield from _schema(f"{part} body", content.get("schema", {}), shared)
    for name in re.findall(r"^# TYPE (hitherto_\w+(?<!_created)) ", metrics, re.MULTILINE):
        yield f"metric {name}", ()
    for name, labels in re.findall(r"^(hitherto_\w+_total)\{(.*)\}", metrics, re.MULTILINE):
        yield f"metric {name}", (f"has {each}" for each in re.findall(r'(\w+)="', labels))
    yield from ((f"problem {name}", ()) for name in Problem.model_fields)
    for code, (kind, status) in ERRORS.items():
        yield f"error {code}", [f"status {status}", f"raises {kind.__name__}"]


def _schema(part, schema, shared):
    """What a JSON Schema accepts."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name != "JsonValue":
            yield from _schema(part, shared[name], shared)
    for each in schema.get("anyOf", ()):
        yield from _schema(part, each, shared)
    choices = schema.get("enum") or [schema[key] for key in ("const", "type") if key in schema][:1]
    yield part, (f"takes {each}" for each in choices)
    yield part, (f"needs {_BOUNDS[key]} {float(schema[key])}" for key in _BOUNDS if key in schema)
    yield part, (f"needs {each}" for each in schema.get("required", ()))
    if "pattern" in schema:
        yield part, [f"needs to match {schema['pattern']}"]
    if schema.get("default") is not None:
        yield part, [f"default {json.dumps(schema['default'])}"]
    if schema.get("items"):
        yield from _schema(f"{part}[]", schema["items"], shared)
    for name, each in schema.get("properties", {}).items():
        yield from _schema(f"{part}.{name}", each, shared)


def _model(part, model):
    schema = model.model_json_schema()
    return _schema(part, schema, schema.get("$defs", {}))


def _tools():
    for name, tool in TOOLS.items():
        yield from _model(f"tool {name}", tool.takes)


def _settings():
    for part, traits in _model("settings", Settings):
        # A default model follows what its maker serves.
        yield part, (t for t in traits if not (part.endswith("_model") and t.startswith("default")))
    for layer in ("api", "language", "memory"):
        for path in (ROOT / layer).rglob("*.py"):
            for name in re.findall(r'"(HITHERTO_\w+)"', path.read_text(encoding="utf-8")):
                yield f"variable {name}", ()
    plugin = json.loads((ROOT / "plugins/openclaw/openclaw.plugin.json").read_bytes())
    yield from _schema("plugin openclaw", plugin["configSchema"], {})


def _queries():
    for label, properties in NODES.items():
        yield from ((f"cypher {label}.{name}", [f"gives {t}"]) for name, t in properties.items())
    for edge, ends in EDGES.items():
        yield f"cypher {edge}", [f"joins {ends}"]
    for table in of_schema(Schema()):
        columns = list(table.columns)
        yield f"sql {table.name}", (f"has {each}" for each in columns[:-2])
        yield f"sql {table.name}{HISTORY}", (f"has {each}" for each in columns)


def _limits():
    for name, value in vars(checks).items():
        if name.startswith("MAX_"):
            yield f"limit on {name[4:].lower().replace('_', ' ')}", [f"needs at most {value}"]


def _packaging():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    yield from ((f"extra {name}", ()) for name in project["optional-dependencies"])
    yield from ((f"program {name}", ()) for name in project["scripts"])


if __name__ == "__main__":
    found = current()
    if faults := list(broken(recorded(), found)):
        sys.exit("\n".join(["Released programs would break:", *faults]))
    lines = (" | ".join([part, *sorted(traits)]) + "\n" for part, traits in sorted(found.items()))
    RECORDED.write_text("".join(lines), encoding="utf-8")
