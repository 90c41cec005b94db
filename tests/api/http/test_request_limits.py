"""No request, however it is shaped, costs more than its size."""

import time
import unicodedata
from random import Random
from typing import get_args

import pytest
from doors import serving
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, ValidationError

from hitherto import TooLarge
from hitherto.api.http.models import body_of
from hitherto.api.mcp.tools import TOOLS
from hitherto.api.operations import ENDPOINTS
from hitherto.api.server import create_app
from hitherto.memory.core.checks import MAX_FIELDS, MAX_ITEMS, MAX_TEXT_CHARS, parse
from hitherto.runtime.unicode import normalized


def models_in(annotation, found):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if annotation not in found:
            found.add(annotation)
            for field in annotation.model_fields.values():
                models_in(field.annotation, found)
    else:
        for inner in get_args(annotation):
            models_in(inner, found)


def test_every_field_of_every_request_is_measured_before_it_is_read(memory):
    routes = iter_route_contexts(create_app(memory).routes)
    bodies = [route.body_field for route in routes if getattr(route, "body_field", None)]
    models = set()
    for body in bodies:
        models_in(body.field_info.annotation, models)
    for tool in TOOLS.values():
        models_in(tool.takes, models)
    # The framework makes a model of a form's fields, which it holds to limits of its own.
    models = {model for model in models if model.__module__.startswith("hitherto")}
    text, numbers = "a" * (MAX_TEXT_CHARS + 1), range(MAX_ITEMS + 1)
    excesses = [text, [text], {"a": text}, list(numbers), dict.fromkeys(map(str, numbers))]

    assert {"http", "mcp", "openclaw", "supermemory"} <= {
        part for m in models for part in m.__module__.split(".")
    }
    for model in models:
        with pytest.raises(TooLarge):
            parse(model, dict.fromkeys(map(str, range(MAX_FIELDS + 1))))
        for name, field in model.model_fields.items():
            for excess in excesses[name == "content" :]:
                with pytest.raises(TooLarge):
                    parse(model, {field.alias or name: excess})


def test_bad_items_in_lists_of_lists_give_one_error():
    with pytest.raises(ValidationError) as raised:
        body_of(ENDPOINTS["ingest_batch"]).model_validate(
            {"episodes": [{"text": "a", "claims": [1] * 50}] * 50}
        )

    assert raised.value.error_count() == 1


def test_the_server_counts_before_it_parses():
    with serving() as client:

        def search(**more):
            return client.post("/v1/namespaces/a/search", json={"query": "x", **more})

        long, many = search(kinds=[1] * 10_001), search(metadata={"a": [[]] * 600_000})

        assert (long.status_code, many.status_code) == (413, 413)
        assert long.json()["detail"] == "kinds has 10,001 items; the limit is 10,000."
        assert "1,000,000 values" in many.json()["detail"]
        assert search(query="x " + "," * 1_100_000).status_code == 200


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_normal_forms_are_unicodes_own(form):
    chance = Random(1)
    marks, others = "\u0301\u0323\u0345\u0334\u0344\u0f73\uff9e", "aé한ᅡ€ﬁ "
    for _ in range(50):
        weights = [chance.choice([1, 200])] * len(marks) + [1] * len(others)
        text = "".join(chance.choices(marks + others, weights, k=900))
        assert normalized(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("unit", ["\u0301\u0323", "\u0f73", ".", '"', "1", " ", "1,", "a? "])
def test_a_long_run_costs_no_more_than_its_length(memory, unit):
    def cost(length):
        space, began = memory.in_namespace(f"n{length}"), time.process_time()
        text = f"I live in A{unit * (length // len(unit))}x and ran 5 km"
        space.ingest(text)
        space.context("Where do I live?")
        space.context(f"How many {text}")
        space.count("km")
        return time.process_time() - began

    cost(10)

    assert cost(40_000) < 25 * max(cost(4_000), 0.04)
