"""How calls to a model go wrong, through both real SDKs against a scripted server."""

import json
import threading
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest
from scripted_claude import KEY, Reply, answer, claim, claims, failure, refusal
from scripted_openai import ScriptedOpenAI

from hitherto.events.claims import Claim, Usage
from hitherto.language.extraction import ExtractorContext, KnownClaim, Turn, Utterance
from hitherto.language.llm.extractor import ModelExtractor
from hitherto.language.llm.model import LanguageModel
from hitherto.language.llm.openai_api import OpenAITransport
from hitherto.language.llm.prompt import Proposal
from hitherto.language.llm.settings import ServiceSettings
from hitherto.memory.settings import load_settings
from hitherto.runtime.errors import InvalidInput

SAID = "I live in Oslo"
OSLO = claim(SAID, "Nia", "home", "Oslo")
JSON = json.dumps({"claims": [OSLO]})
DRAFT = json.dumps({"claims": [OSLO | {"value": "Bergen"}]})
ECHO = json.dumps({"type": "object", "properties": {"claims": {"type": "array", "items": {}}}})
ONLY_OPENAI = pytest.mark.parametrize("llm", [ScriptedOpenAI], indirect=True)


@pytest.fixture
def read(llm, home):
    """With one model for the whole test, which has the settings of the first call."""
    models = []

    def read(*texts, context=None, **settings):
        if not models:
            both = {f"{s}_{k}": v for k, v in settings.items() for s in ("claude", "openai")}
            models.append(LanguageModel(load_settings(home, both).llm))
        at = datetime(2026, 3, 5, tzinfo=UTC)
        turns = [Turn(f"e{n}", Utterance(text, at, "Nia")) for n, text in enumerate(texts)]
        return ModelExtractor(models[0]).read(turns, context or ExtractorContext())

    yield read
    for model in models:
        model.close()


def values(result):
    return [each.value for each in result.claims]


def finds_oslo(request):
    return claims(*(OSLO | {"turn": n} for n, text in enumerate(request.texts) if SAID in text))


def test_the_schema_requires_every_field_in_its_order(llm, read):
    llm.queue(claims(OSLO, tokens=(70, 30, 9)))

    (result,) = read(SAID)

    (request,) = llm.requests
    proposal = request.schema["properties"]["claims"]["items"]
    assert proposal["required"] == list(proposal["properties"]) == list(Proposal.model_fields)
    assert proposal["additionalProperties"] is False and "default" not in json.dumps(proposal)
    assert request.body["stream"] is True and "# Your answer" not in request.system
    assert result.usage == Usage(input_tokens=100, cached_tokens=30, output_tokens=9)


@pytest.mark.parametrize(
    "reply",
    [
        answer(f"```json\n{JSON}\n```"),
        answer(f'Sure {{"a" thing}}! Here: {JSON} Anything else? {{"mood": "glad"}}'),
        answer(f"{ECHO}\n{JSON}"),
        answer({"type": "object", "properties": {"claims": [OSLO]}}),
        answer(f"```\n{json.dumps([OSLO])}\n```"),
        answer(f"<think>Perhaps {DRAFT}</think>\n{JSON}"),
        answer(f"<think>{JSON}</think>"),
        answer("", thoughts=f"Perhaps {DRAFT}. No: {JSON}"),
        answer(JSON, thoughts=DRAFT),
        claims(OSLO | {"text": "Nia is in Oslo </think> now."}),
        claims(OSLO | {"category": "Person", "mode": "SET", "dates": None, "more": 1}),
        claims({name: value for name, value in OSLO.items() if value not in ([], None)}),
    ],
)
def test_an_untidy_answer_is_read_in_one_call(llm, read, reply):
    llm.queue(reply)

    (result,) = read(SAID)

    assert (values(result), result.rejected, len(llm.requests)) == (["Oslo"], (), 1)


@pytest.mark.parametrize(
    "text", [ECHO, JSON[:-3], f"<think>{DRAFT}</think>I cannot.", "{}", '{"a":' * 5_000]
)
def test_no_answer_is_never_taken_for_an_empty_one(llm, read, text):
    llm.otherwise = answer(text)

    (result,) = read(SAID)

    assert (result.claims, result.cause, len(llm.requests)) == ((), "text", 2)
    assert result.error and result.usage.output_tokens == 40


def test_a_malformed_claim_loses_no_other(llm, read):
    llm.queue(claims(OSLO | {"turn": 1, "mode": "swap", "text": "Secret"}, OSLO, "words"))

    first, second = read(SAID, "Bye")

    assert (values(first), len(first.rejected), len(llm.requests)) == (["Oslo"], 1, 1)
    (rejection,) = second.rejected
    assert "claims.0.mode" in rejection.reason and "Secret" not in str(rejection)


@pytest.mark.parametrize(
    "objection",
    [failure(400, "response_format is unavailable"), failure(422, "No."), answer("Nia: Oslo")],
)
def test_a_server_without_structured_output_is_told_the_shape_from_then_on(llm, read, objection):
    def reply(request):
        is_refused = request.schema and objection.status != 200
        return (
            objection if is_refused or '"quote": <string>' not in request.system else claims(OSLO)
        )

    llm.otherwise = reply

    assert values(*read(SAID)) == ["Oslo"]
    llm.requests.clear()
    assert (values(*read(SAID)), len(llm.requests)) == (["Oslo"], 1)


@pytest.mark.parametrize(
    "objection",
    [failure(400, "Output blocked by content filtering policy"), failure(400, "No."), refusal()],
)
def test_a_turn_that_the_service_rejects_fails_alone(llm, read, objection):
    def reply(request):
        if "LICENCE" in str(request.data):
            return objection
        return finds_oslo(request) if request.data else claims()

    llm.otherwise = reply

    results = read(SAID, SAID, "LICENCE text", SAID)

    assert [values(result) for result in results] == [["Oslo"], ["Oslo"], [], ["Oslo"]]
    assert results[2].error and results[2].cause == "text"
    assert all(request.schema for request in llm.requests)


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        (failure(400, "Your credit balance is too low"), 4),
        (failure(429, "insufficient_quota"), 1),
        *((failure(status), 1) for status in (401, 402, 403, 404)),
        (Reply("<html>"), 1),
    ],
)
def test_what_no_wait_mends_is_lasting_and_stops_the_calls(llm, read, reply, calls):
    llm.otherwise = reply

    results = read(SAID, "b", "c", window=2)

    assert [(bool(r.error), r.cause) for r in results] == [(True, "lasting")] * 3
    assert len(llm.requests) == calls


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_wait_is_handed_on(llm, read, as_date):
    soon = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    llm.queue(failure(503, retry_after_s=soon if as_date else 600))

    (result,) = read(SAID)

    assert result.cause not in ("text", "lasting") and len(llm.requests) == 1
    assert result.wait_s == (pytest.approx(600, abs=120) if as_date else 600)


def test_an_answer_that_breaks_off_is_an_outage(llm, read):
    whole = llm.on_the_wire(claims(OSLO))
    start = "\n\n".join(whole.body.split("\n\n")[:2]) + "\n\n"
    error = Reply.streaming(failure(500).body).body
    llm.queue(*(Reply(body, headers=whole.headers) for body in (start, start + error)))

    assert [read(SAID, retries=0)[0].cause for _ in range(2)] == ["passing"] * 2


def test_a_reply_in_one_piece_is_read(llm, read):
    message = {"role": "assistant", "content": JSON}
    completion = Reply({"choices": [{"message": message, "finish_reason": "stop"}]})
    llm.on_the_wire = lambda reply: reply
    llm.queue(completion if isinstance(llm, ScriptedOpenAI) else claims(OSLO))

    assert values(*read(SAID)) == ["Oslo"]


def test_a_call_that_times_out_is_not_repeated_unchanged(llm, read):
    ended = threading.Event()

    def reply(request):
        if len(request.texts) > 2:
            ended.wait(30)
        return finds_oslo(request)

    llm.otherwise = reply

    results = read(*[SAID] * 4, timeout_s=2)
    ended.set()

    assert [values(result) for result in results] == [["Oslo"]] * 4
    assert [len(request.texts) for request in llm.requests] == [4, 2, 2]


def crowded():
    said = [("locker", f"L{n}", f"Nia once had locker L{n} at the pool.") for n in range(150)]
    said.insert(3, ("home", "Leeds", "Nia lives in Leeds."))
    made = (
        Claim(subject="Nia", attribute=a, value=v, category="person", text=t) for a, v, t in said
    )
    known = tuple(KnownClaim(each.value, "old", each, date(2025, 1, 1)) for each in made)
    recent = Turn("r", Utterance("Some chat. " * 400, datetime(2026, 3, 4, tzinfo=UTC), "Nia"))
    return ExtractorContext((recent,), known)


@pytest.mark.parametrize(
    "overflow",
    [
        claims(OSLO | {"value": "Bergen"}, tokens=(2_048, 0, 20)),
        failure(400, "This model's maximum context length is 4096 tokens."),
        failure(400, "prompt is too long: 9000 tokens > 4096 maximum"),
    ],
)
def test_a_small_context_gets_less_and_what_was_truncated_is_not_kept(llm, read, overflow):
    def reply(request):
        return overflow if len(json.dumps(request.data)) > 9_000 else finds_oslo(request)

    llm.otherwise = reply

    assert values(*read(SAID, context=crowded())) == ["Oslo"]
    last = llm.requests[-1]
    assert last.known("Leeds") and last.data["earlier"] and len(llm.requests) <= 4
    llm.requests.clear()
    assert (values(*read(SAID, context=crowded())), len(llm.requests)) == (["Oslo"], 1)


def test_a_context_that_holds_no_call_fails_with_advice(llm, read):
    llm.otherwise = claims(OSLO, tokens=(1_024, 0, 20))
    steered = ExtractorContext(crowded().recent, crowded().known, ("Keep all of it. " * 200,))

    results = read(SAID * 100, SAID, context=steered)

    assert [(r.claims, r.cause) for r in results] == [((), "lasting")] * 2
    assert "OLLAMA_CONTEXT_LENGTH" in results[0].error and len(llm.requests) < 12


def test_a_stored_reason_repeats_neither_the_text_nor_the_key(llm, read):
    text = "My sister Odile is in hospital again"
    llm.queue(failure(500, f"Cannot parse {text}"), failure(500, f"Key {KEY} is odd"))

    assert "Odile" not in read(text)[0].error
    assert "Key [key] is odd" in read(text)[0].error


@ONLY_OPENAI
def test_a_parameter_that_the_server_objects_to_is_left_out_from_then_on(llm, read):
    objections = {
        "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature'",
        "stream_options": "Extra inputs are not permitted: stream_options",
    }

    def reply(request):
        said = [message for name, message in objections.items() if name in request.body]
        return failure(400, said[0]) if said else claims(OSLO)

    llm.otherwise = reply

    assert [values(*read(SAID)) for _ in range(2)] == [["Oslo"]] * 2
    assert len(llm.requests) == 5
    assert llm.requests[-1].body["max_completion_tokens"] == 16_000


@ONLY_OPENAI
@pytest.mark.parametrize("own_key", ["", KEY])
def test_another_server_gets_the_key_and_none_of_openais_other_credentials(
    llm, read, monkeypatch, own_key
):
    for name in ("ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer stray\nX-Token: stray")
    monkeypatch.setenv("OPENAI_API_KEY", own_key)
    llm.queue(claims(OSLO))

    (result,) = read(SAID)

    (request,) = llm.requests
    assert "stray" not in str(request.headers)
    assert request.headers.get("authorization") == (f"Bearer {KEY}" if own_key else None)
    assert result.claims if own_key else "OPENAI_API_KEY" in result.error


@ONLY_OPENAI
def test_openais_key_goes_with_openais_address_variable(llm, read, monkeypatch):
    monkeypatch.delenv("HITHERTO_OPENAI_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{llm.url}/v1/")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    llm.queue(claims(OSLO))

    assert values(*read(SAID)) == ["Oslo"]


def test_a_malformed_address_is_named(llm, read):
    with pytest.raises(InvalidInput, match="_url"):
        read(SAID, url="http://127.0.0.1:port")
    (result,) = read(SAID, url="localhost:1/v1")

    assert (result.cause, "_url" in result.error) == ("lasting", True)


def test_dreams_and_questions_use_the_same_model(llm, memory):
    llm.queue(claims(OSLO, claim("a cat", "Nia", "pet", "cat")))
    stored = memory.ingest(f"{SAID} with a cat", speaker="Nia")
    step = {"found": True, "answer": "Oslo", "citations": [stored.episode.id]}
    llm.queue(answer(step), failure(404))

    assert memory.ask("Does Nia live in Oslo?").answer == "Oslo"
    (notice,) = memory.dream().notices
    assert "_model" in notice and "Claude" not in notice


@pytest.mark.parametrize(
    ("url", "is_given"),
    [
        ("https://models.example.com/v1", True),
        ("http://gpu-box:8000/v1", True),
        ("http://192.168.1.9/v1", True),
        ("http://models.example.com/v1", False),
    ],
)
def test_the_key_never_crosses_the_internet_unencrypted(monkeypatch, url, is_given):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    transport = OpenAITransport(ServiceSettings(openai_url=url).of_service("openai"))
    transport.close()  # Nothing is sent.

    assert transport.key.secret == (KEY if is_given else "")
