"""Trying the configured model on the built-in examples."""

from pydantic import Field

from ...events.claims import Frozen, Usage
from ...language.extraction import Extractor
from ...language.llm.examples import EXAMPLES, trials


class ExampleRead(Frozen):
    name: str
    text: str
    wanted: str
    got: str
    passed: bool


class ModelChecked(Frozen):
    ok: bool = Field(description="Whether the model read every example rightly.")
    verdict: str
    model: str | None = Field(description="Null if none is configured.")
    examples: list[ExampleRead]
    usage: Usage


def check_model(extractor: Extractor | None) -> ModelChecked:
    """Stops at a failure of the service, which says nothing of the model."""
    if extractor is None:
        verdict = "No language model is configured. Set HITHERTO_EXTRACTOR to claude or openai."
        return ModelChecked(ok=False, verdict=verdict, model=None, examples=[], usage=Usage())
    name, read, spent, outage = extractor.name, list[ExampleRead](), list[Usage](), None
    for example, found, passed, got in trials(extractor):
        spent.append(found.usage)
        if found.error and found.cause != "text":
            outage = found.error
            break
        shown = {"name": example.name, "text": example.text, "wanted": example.wanted}
        read.append(ExampleRead(**shown, got=got, passed=passed))
    right = sum(each.passed for each in read)
    score = f"it read {right} of {len(EXAMPLES)} examples rightly."
    if outage:
        verdict = f"{name} could not be tested. {outage}"
    elif right == len(EXAMPLES):
        verdict = f"{name} is good enough: {score}"
    else:
        verdict = f"{name} is not good enough: {score} Choose a larger model, or `local`."
    ok = right == len(EXAMPLES)
    return ModelChecked(ok=ok, verdict=verdict, model=name, examples=read, usage=Usage.total(spent))
