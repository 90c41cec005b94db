"""Recall by depth on each data set, and warm search times."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .manifests import Row
from .page import Runs
from .scoring import DEPTHS
from .systems import LABELS

_STYLES = {
    "hitherto": ("#0072b2", "o"),
    "mem0": ("#e69f00", "s"),
    "openclaw": ("#009e73", "^"),
    "bm25": ("#888888", "D"),
    "cosine": ("#cc79a7", "v"),
    "floor": ("#000000", "_"),
}
_LOOK = {
    "svg.fonttype": "none",
    "svg.hashsalt": "comparison",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
}


def draw(recall: Runs, speed: Row | None, path: Path) -> None:
    with rc_context(_LOOK):
        count = len(recall) + bool(speed)
        figure = Figure(figsize=(3.4 * count, 3.6), layout="constrained")
        panels = figure.subplots(1, count, squeeze=False)[0]
        for panel, (on, runs) in zip(panels, recall.items(), strict=False):
            _recall(panel, on, runs)
        if speed:
            _speed(panels[-1], speed)
        lines = {}
        for panel in panels:
            handles, labels = panel.get_legend_handles_labels()
            lines = dict(zip(labels, handles, strict=True)) | lines
        labels = [label for label in (*LABELS.values(), "Floor") if label in lines]
        handles = [lines[label] for label in labels]
        figure.legend(handles, labels, loc="outside lower center", ncols=6, frameon=False)
        figure.savefig(path, metadata={"Date": None})


def _recall(panel: Axes, on: str, runs: dict[str, Row]) -> None:
    for place, (name, run) in enumerate(runs.items()):
        scores = [run["scores"]["all"][f"recall@{k}"] for k in DEPTHS]
        panel.errorbar(
            [k + 0.25 * (place - (len(runs) - 1) / 2) for k in DEPTHS],  # So that bars stay apart.
            [100 * mean for mean, _ in scores],
            [100 * (margin or 0) for _, margin in scores],
            **_style(name),
        )
    panel.set(title=on, xlabel="Results", ylabel="Evidence recall, %", xticks=DEPTHS, ylim=(0, 100))


def _speed(panel: Axes, run: Row) -> None:
    sizes = run["sizes"]
    for name, figures in run["figures"].items():
        medians = [figures[f"warm {size}"]["median"] for size in sizes]
        panel.plot(sizes, medians, linestyle=":" if name == "floor" else "-", **_style(name))
    panel.set(title="Warm search", xlabel="Facts", ylabel="Median, ms", xscale="log", yscale="log")
    panel.set_xticks(sizes, [f"{size:,}" for size in sizes])
    panel.yaxis.set_major_formatter("{x:,.0f}")
    panel.set_ylim(bottom=1)
    panel.margins(x=0.12)
    panel.minorticks_off()


def _style(name: str) -> Row:
    colour, marker = _STYLES[name]
    return {"color": colour, "marker": marker, "markersize": 4, "label": LABELS.get(name, "Floor")}
