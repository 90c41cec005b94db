"""What each system would put in a prompt of a given size, scored with no reader and no judge."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Any

from .checks import Case, Question
from .interface import Prompt, System, line
from .manifests import Row
from .ours import Hitherto

BUDGETS = {"lives": 600, "memora": 2_000}
TOKENIZER = "openai-community/gpt2"
_SHORTEST_LINE = 10
"""In tokens, with its date and speaker. So a search always returns enough to fill the budget."""


def score(system: System, cases: Sequence[Case], budget: int) -> tuple[list[Row], Row]:
    """A row for each question, with its prompt, and their summary."""
    rows, marks = [], defaultdict[str, list[bool]](list)
    for number, case in enumerate(cases):
        system.add(namespace := f"c{number}", case.turns)
        for question in case.questions:
            if isinstance(system, Hitherto):
                prompt = system.context(namespace, question.text, budget, question.as_of)
            else:
                prompt = _best_results(system, namespace, case, question, budget)
            for check in question.checks:
                marks[check.measure].append(check.passes(prompt))
            failed = [check._asdict() for check in question.checks if not check.passes(prompt)]
            about = {"case": case.name, "question": question.text, "failed": failed}
            rows.append(about | {"tokens": size(prompt.text), "prompt": prompt.text})
    sizes = [row["tokens"] for row in rows]
    return rows, {
        "budget": budget,
        "scores": {measure: [sum(each), len(each)] for measure, each in sorted(marks.items())},
        "tokens": {"by": TOKENIZER, "mean": round(fmean(sizes)), "most": max(sizes)},
    }


def size(text: str) -> int:
    return len(_tokenizer().encode(text).ids)


def _best_results(
    system: System, namespace: str, case: Case, question: Question, budget: int
) -> Prompt:
    """Each turn is shown as it was said, whatever the system stored. One that does not fit is
    passed over."""
    turns, text, shown = {turn["id"]: turn for turn in case.turns}, "", set[str]()
    top_k = budget // _SHORTEST_LINE
    for hit in system.search(namespace, question.text, top_k, "turns", question.as_of):
        turn = turns[hit.turn]
        if size(longer := f"{text}{turn['at'][:10]} {line(turn)}\n") <= budget:
            text = longer
            shown.add(turn["id"])
    return Prompt(text, shown)


@cache
def _tokenizer() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    return Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
