"""What the manual names exists, its links lead somewhere, and the reference is complete."""

import inspect
import json
import re
from functools import cache

import pytest
import surface
import yaml
from doors import command_names
from manual import PAGES, blocks, inline_code, lines, text_of
from paths import ROOT
from typer.main import get_command

from hitherto import Memory, results
from hitherto.api.cli.app import app
from hitherto.events.records import Schema
from hitherto.memory.settings import Settings

MANUAL = "\n".join(map(text_of, PAGES))
REFERENCE = text_of(ROOT / "docs/reference.md")
CLI = get_command(app)
ROUTES = {*re.findall(r"^route (\w+ \S+) \|", text_of(surface.RECORDED), re.MULTILINE)}
RUN = {"sh", "python"}
RUN_BY_THEIR_OWN_TESTS = {"cypher": "cypher.md", "sql": "records.md"}
CHECKED = {"console", "json", "yaml", "text", ""}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def source_of(*places):
    paths = (path for place in places for path in [ROOT / place, *(ROOT / place).rglob("*.py")])
    return "\n".join(text_of(path) for path in paths if path.is_file())


@cache
def defined_in(place):
    return {*re.findall(r"(?:def|class) (\w+)", source_of(place))}


def flags_of(command):
    flags = {flag: each for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return flags | {"-h": None, "--help": None}


def unknown_to_hitherto(arguments):
    """The first command or flag that does not exist."""
    command, words = CLI, iter(arguments)
    for word in words:
        flag, equals, _ = word.strip("[]").partition("=")
        if word in ("|", ">", "&&", "&"):
            break
        if re.match(r"--?[a-z]", flag):
            if flag not in flags_of(command):
                return flag
            if not (equals or getattr(flags_of(command)[flag], "is_flag", True)):
                next(words, None)
        elif hasattr(command, "commands") and word not in ("...", "COMMAND"):
            if word not in command.commands:
                return word
            command = command.commands[word]
    return None


def unknown_in(words):
    """The first of our commands, scripts or flags in a shell line that does not exist."""
    for place, word in enumerate(words):
        before, rest = words[place - 1] if place else "|", words[place + 1 :]
        if word.endswith("/hitherto") and place == 0:
            return unknown_to_hitherto(rest)
        if word == "hitherto" and (before in ("|", "--", "&&", "api") or "=" in before):
            return unknown_to_hitherto(rest)
        if word == "api" and words[:3] == ["docker", "compose", "run"]:  # The image's entry point.
            return unknown_to_hitherto(rest)
        if before.endswith(("python", "python3")) and re.match("(bench|scripts|examples)/", word):
            if not (ROOT / word).exists():
                return word
            flags = re.findall(r"--(?!help)[\w-]+", " ".join(rest))
            return next((flag for flag in flags if f'"{flag}"' not in source_of(word)), None)
    return None


def shown_commands(page):
    """Those that no test runs."""
    for _, code in blocks(page, "console", "text", ""):
        code = re.sub(r'eval "\$\((.*)\)"', r"\1", code)
        for line in lines(code):
            if line.written[0] == "$" or not code.startswith("$"):
                yield [word for word in line.written if word != "$"]
    for code in inline_code(page):
        for line in lines(code):
            is_bare = line.written[0] in CLI.commands and " --" in code
            yield ["hitherto"] * is_bare + line.written
    for _, code in blocks(page, "json"):
        for program, more in re.findall(r'"command": "(.*?)"(?:,\s*"args": (\[.*?\]))?', code):
            yield [*program.split(), *json.loads(more or "[]")]


@each_page
def test_commands_and_flags_exist(page):
    unknown = {" ".join(words): unknown_in(words) for words in shown_commands(page)}

    assert {command: word for command, word in unknown.items() if word} == {}


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("hitherto --timezone UTC dream list -n ana", None),
        ("hitherto dream lists", "lists"),
        ("echo text | hitherto ingest --timezone UTC", "--timezone"),
        ("docker compose run --rm api keys make", "make"),
        ("python3 scripts/servers.py start --folder here", "--folder"),
    ],
)
def test_a_wrong_command_is_found(line, unknown):
    assert unknown_in(line.split()) == unknown


@each_page
def test_every_block_is_of_a_kind_that_is_checked(page):
    own = {name for name, pages in RUN_BY_THEIR_OWN_TESTS.items() if page.name in pages.split()}

    assert {language for language, _ in blocks(page)} <= RUN | CHECKED | own


@each_page
def test_data_parses_and_its_settings_exist(page):
    for _, code in blocks(page, "json"):
        is_one_a_line = all(line.startswith("{") for line in code.splitlines())
        for value in map(json.loads, code.splitlines() if is_one_a_line else [code]):
            if "plugins" in value:
                check_plugin_settings(value)
    for _, code in blocks(page, "yaml"):
        value = yaml.safe_load(code)
        kind = Schema if value.keys() & Schema.model_fields.keys() else Settings
        assert value.keys() <= kind.model_fields.keys()
        kind.model_validate(value)


def check_plugin_settings(config):
    plugin = json.loads(text_of(ROOT / "plugins/openclaw/openclaw.plugin.json"))
    given = config["plugins"]["entries"][plugin["id"]]["config"]
    assert given.keys() <= plugin["configSchema"]["properties"].keys()


def test_the_example_of_the_plugins_settings():
    check_plugin_settings(json.loads(text_of(ROOT / "examples/openclaw.json")))


def test_variables_exist():
    source = source_of("api", "language", "memory", "scripts", "bench", "docker-compose.yml")
    known = {f"HITHERTO_{name.upper()}" for name in Settings.model_fields}
    known |= {*re.findall(r"HITHERTO_\w+", source)}

    assert {*re.findall(r"HITHERTO_(?!TEST_)[A-Z0-9_]+", MANUAL)} - known == set()


@each_page
def test_the_tests_that_it_names_exist(page):
    text = text_of(page)
    files = re.findall(r"`((?:tests|bench|scripts)/[\w/*]+(?:\.py)?)`", text)
    tests = re.findall(r"`(test_\w+|Test[A-Z]\w+)`(?:\sin\s`(tests/[\w/]+\.py)`)?", text)

    assert [pattern for pattern in files if not any(ROOT.glob(pattern))] == []
    assert [name for name, file in tests if name not in defined_in(file or "tests")] == []


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)\)", text_of(ROOT / "README.md"))

    assert {*linked} == {page.name for page in ROOT.glob("docs/*.md")}


@each_page
def test_routes_exist(page):
    """Those under a namespace or `/v1`. Capitals and braces stand for any value."""

    def shape(route):
        route = route.replace("/v1/namespaces/{namespace}", "~")
        return re.sub(r"/(\{\w+\}|[A-Z]+\b)", "/*", route)

    named = re.findall(r"`((?:GET|POST|PUT|PATCH|DELETE) (?:~|/v1)/[^`? ]+)", text_of(page))
    known = {*map(shape, ROUTES), "POST ~/mcp"}

    assert [route for route in named if shape(route) not in known] == []


def test_the_reference_names_every_method_command_route_and_setting():
    methods = [name for name in dir(Memory) if not name.startswith("_")]
    names = [*ROUTES, *methods, *command_names()]

    assert len(ROUTES) > 50
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[`(]", REFERENCE)] == []
    assert [name for name in Settings.model_fields if f"`{name}`" not in MANUAL] == []


def test_the_arguments_that_the_reference_lists_exist():
    rows = re.findall(r"^\| `(\w+)` \|.*\|.*\|((?: `\w+`[,;]?)+)", section("Operations"), re.M)
    listed = [(method, name) for method, names in rows for name in re.findall(r"\w+", names)]

    def takes(method, name):
        parameters = inspect.signature(getattr(Memory, method)).parameters
        return name in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())

    assert len(listed) > 100
    assert [each for each in listed if not takes(*each)] == []


def test_the_reference_lists_the_fields_of_hits():
    cells = re.findall(r"^\|[^|]*\|([^|]*)\|", section("Facts and hits"), re.MULTILINE)
    hits = results.FactHit, results.EpisodeHit, results.RecordHit

    assert {*re.findall(r"`(\w+)`", "".join(cells))} == {f for h in hits for f in h.model_fields}


def section(title):
    return REFERENCE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
