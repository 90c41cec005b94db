"""The tables and the plot of docs/benchmarks.md, made from the manifests in bench/results."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .installs import ROOT
from .manifests import Row
from .scoring import DEPTHS
from .systems import LABELS

RESULTS = ROOT / "bench" / "results"
PAGE = ROOT / "docs" / "benchmarks.md"
_BLOCK = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SPEEDS = {
    "warm": "Warm search",
    "as_of": "With `as_of`",
    "known_at": "With `known_at`",
    "after_write": "Just after a write",
    "cold": "Cold command",
    "memory": "Memory",
}

Runs = dict[str, dict[str, Row]]
"""Manifests by what was scored, then by system."""


def read(folder: Path, kind: str) -> Runs:
    runs: Runs = {}
    manifests = [json.loads(path.read_bytes()) for path in sorted(folder.glob(f"{kind}-*.json"))]
    for each in sorted(manifests, key=lambda each: [*LABELS].index(each["system"])):
        runs.setdefault(each["on"], {})[each["system"]] = each
    return dict(sorted(runs.items(), reverse=True))


def read_speed(folder: Path) -> Row | None:
    return json.loads(path.read_bytes()) if (path := folder / "speed.json").exists() else None


def filled(page: str, folder: Path) -> str:
    recall, speed = read(folder, "recall"), read_speed(folder)
    blocks = {
        "prompts": prompt_table(read(folder, "prompts")),
        "recall": "\n".join(recall_table(on, runs) for on, runs in recall.items()),
        "categories": "\n".join(_category_table(on, runs) for on, runs in recall.items()),
        "scenarios": scenario_table(read(folder, "scenarios")),
        "speed": speed_table(speed) if speed else "",
        "adjustments": _adjustments(next(iter(recall.values()), {})),
    }
    return _BLOCK.sub(lambda m: m[1] + (blocks[m[2]] or "Not run.\n") + m[3], page)


def prompt_table(sets: Runs) -> str:
    def cell(run: Row | None, measure: str) -> str:
        if not run:
            return "not run"
        if measure == "tokens":
            return "{mean:,} ({most:,})".format(**run["tokens"])
        passed, checks = run["scores"][measure]
        return f"{passed / checks:.1%}"

    names, rows = _systems_in(sets), []
    for on, runs in sets.items():
        first, *others = runs.values()
        if any(run["data"] != first["data"] for run in others):
            raise ValueError(f"The runs on {on} read different files. Run them again.")
        labels = {measure: f"`{measure}`, of {n:,}" for measure, (_, n) in first["scores"].items()}
        labels["tokens"] = f"Tokens, of {first['budget']:,}"
        for place, (measure, label) in enumerate(labels.items()):
            rows.append(["" if place else on, label, *(cell(runs.get(n), measure) for n in names)])
    return _table(["Data", "Measure", *map(LABELS.get, names)], rows) if sets else ""


def recall_table(on: str, runs: dict[str, Row]) -> str:
    scores = {name: run["scores"]["all"] for name, run in runs.items()}
    counts, *others = {each["n"] for each in scores.values()}
    if others:
        raise ValueError(f"The runs on {on} asked different numbers of questions. Run them again.")
    return _table(
        [f"{on}, {counts} questions", *(f"Recall@{k}" for k in DEPTHS), "Tokens at 5 / 10 / 20"],
        (
            [
                LABELS[name],
                *(percent(each[f"recall@{k}"]) for k in DEPTHS),
                " / ".join(f"{each[f'tokens@{k}']:,}" for k in DEPTHS),
            ]
            for name, each in scores.items()
        ),
    )


def scenario_table(sets: Runs) -> str:
    def cell(run: Row | None) -> str:
        return "{passed} of {n} ({found_all})".format(**run["scores"]["all"]) if run else "not run"

    names = _systems_in(sets)
    rows = ([on, *(cell(runs.get(name)) for name in names)] for on, runs in sets.items())
    return _table(["Scenarios", *map(LABELS.get, names)], rows) if sets else ""


def speed_table(run: Row) -> str:
    figures, names = run["figures"], [name for name in LABELS if name in run["figures"]]

    def row(label: str, values: dict[str, float], is_size: bool) -> list[str]:
        best = min((v for name, v in values.items() if name in names[1:]), default=None)
        ratio = f"{best / values['hitherto']:.1f}" if best and "hitherto" in values else ""
        cells = (_amount(values[name], is_size) if name in values else "" for name in names)
        return [label, *cells, ratio, _amount(values["floor"], False) if "floor" in values else ""]

    rows = []
    for measure, label in _SPEEDS.items():
        for size in run["sizes"]:
            key = f"{measure} {size}"
            if values := {n: each[key]["median"] for n, each in figures.items() if key in each}:
                rows.append(row(f"{label}, {size:,} facts", values, measure == "memory"))
    rows.append(row("Installed size", run["installed_mib"], True))
    machine = run["machine"]
    return _table(["Median", *map(LABELS.get, names), "Best peer ÷ Hitherto", "Floor"], rows) + (
        f"\n{machine['processor']}, {machine['cores']} cores, Python {machine['python']}; "
        f"load average {machine['load']} at the start.\n"
    )


def percent(score: Sequence[float | None]) -> str:
    mean, margin = score
    return f"{mean:.1%}" + ("" if margin is None else f" ± {100 * margin:.1f}")


def _systems_in(sets: Runs) -> list[str]:
    return [name for name in LABELS if any(name in runs for runs in sets.values())]


def _category_table(on: str, runs: dict[str, Row]) -> str:
    scores = [run["scores"] for run in runs.values()]
    rows = (
        [
            category.replace("_", " "),
            str(first["n"]),
            *(percent(each[category]["recall@10"]) if category in each else "" for each in scores),
        ]
        for category, first in scores[0].items()
        if category != "all"
    )
    return _table([f"{on}, recall@10", "Questions", *map(LABELS.get, runs)], rows)


def _adjustments(runs: dict[str, Row]) -> str:
    return "\n".join(
        f"**{LABELS[name]} {run['about']['version']}".strip()
        + "**\n\n"
        + "".join(f"- {each}\n" for each in run["about"]["adjustments"])
        for name, run in runs.items()
    )


def _amount(value: float, is_size: bool) -> str:
    if is_size:
        return f"{value:,.0f} MiB"
    return f"{value / 1_000:.1f} s" if value >= 1_000 else f"{value:.{int(value < 100)}f} ms"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *others = (f"| {' | '.join(cells)} |\n" for cells in (header, *rows))
    return "".join([first, "|---" * len(header) + "|\n", *others])
