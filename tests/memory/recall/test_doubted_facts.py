"""A guess is not shown as a fact: searches, prompts and profiles of a memory with doubts."""

import pytest
from doubting import Script, stating

from hitherto.language.models.reranker import Reranker
from hitherto.search.ranking import shortlist

HOME = "Where is Ada's home?"
HINT = "Can you find me a removal van?"
CAVEAT = "maybe outdated, see 2025-03-01"
BY = {"speaker": "Ada"}


@pytest.fixture
def script(monkeypatch):
    return Script().install(monkeypatch)


@pytest.fixture
def oslo(script, memory):
    told = script.tell(memory, "My home is Oslo.", "2025-01-01", stating("home", "Oslo"), **BY)
    script.tell(memory, "I am a nurse.", "2024-01-02", stating("job", "nurse"), **BY)
    script.tell(memory, HINT, "2025-03-01", doubts=told.facts, id="van", session="s", **BY)
    return told.facts[0]


def texts(memory, query=HOME, **options):
    return [hit.text for hit in memory.search(query, **options).results]


@pytest.mark.parametrize("is_large", [False, True])
def test_the_reason_ranks_first_though_it_has_no_word_of_the_query(
    backend, oslo, memory, monkeypatch, is_large
):
    monkeypatch.setattr(shortlist, "WHOLE_ROWS", 0 if is_large else 100)
    position = memory.stats().position

    assert texts(memory)[:3] == [HINT, oslo.text, "My home is Oslo."]
    assert texts(memory, top_k=1) == [oslo.text] and texts(memory, top_k=2) == [HINT, oslo.text]
    assert texts(memory, kinds=["episode"])[:1] == [HINT]
    assert HINT not in texts(memory, "nurse") + texts(memory, kinds=["fact"])
    assert texts(memory, as_of="2025-02-01")[0] == oslo.text
    memory.settle(oslo.id, True)
    assert texts(memory)[0] == oslo.text and texts(memory, known_at=position)[0] == HINT


def test_a_filter_keeps_the_reason_out(oslo, memory):
    assert texts(memory, category="person")[0] == oslo.text
    assert HINT not in texts(memory, category="person")


def test_a_newer_fact_ranks_above_the_better_match_that_it_doubts(script, memory):
    old = script.tell(memory, "Oslo.", "2025-01-01", stating("home city", "Oslo")).facts
    script.tell(memory, "Faro.", "2025-03-01", stating("city", "Faro"), doubts=old, id="faro")

    def values():
        return [hit.value for hit in memory.search("Ada's home city", kinds=["fact"]).results]

    assert values() == ["Faro", "Oslo"]
    memory.settle(old[0].id, True)
    assert values() == ["Oslo", "Faro"]


def test_a_reranker_does_not_put_the_doubted_fact_back_on_top(oslo, open_memory, monkeypatch):
    def order(self, query, texts, scores):
        return sorted(range(len(texts)), key=lambda number: texts[number] != oslo.text)

    monkeypatch.setattr(Reranker, "order", order)

    assert texts(open_memory(reranker="local"))[:2] == [HINT, oslo.text]


@pytest.mark.parametrize("is_pinned", [False, True])
@pytest.mark.parametrize("query", [HOME, "Suggest a dinner."])
def test_a_prompt_marks_the_fact_and_gives_the_reason(oslo, memory, is_pinned, query):
    if is_pinned:
        memory.pin(oslo.id)

    lines = memory.context(query).text.splitlines()

    stating_it = [line for line in lines if "Oslo" in line]
    assert stating_it and all(CAVEAT in line for line in stating_it)
    assert any(line.endswith(f"2025-03-01 Ada: {HINT}") for line in lines)
    assert "maybe outdated" not in memory.context(query, as_of="2025-02-01").text


def test_the_marked_fact_stays_where_its_reason_does_not_fit(oslo, script, memory):
    script.tell(memory, "Crates, tape, 12 trunks, " * 15, "2025-03-01", doubts=[oslo], **BY)

    prompt = memory.context(HOME, max_tokens=100).text

    assert "Oslo" in prompt and CAVEAT in prompt and "Crates" not in prompt


def test_a_quoted_turn_names_the_value_that_is_in_doubt(script, memory):
    said = "My home is Oslo and my job is nursing, though both wear me out in winter."
    claims = stating("home", "Oslo"), stating("job", "nursing")
    facts = script.tell(memory, said, "2025-01-01", *claims, **BY).facts
    script.tell(memory, HINT, "2025-03-01", doubts=facts[:1], **BY)

    assert f"{said} ({CAVEAT}: Oslo)" in memory.context(HOME).text


def test_a_forgotten_reason_is_not_quoted_and_the_mark_stays(script, memory):
    old = script.tell(memory, "My home is Oslo.", "2025-01-01", stating("home", "Oslo"), **BY).facts
    secret = stating("divorce", "final")
    told = script.tell(memory, "The divorce is final.", "2025-03-01", secret, doubts=old, **BY)
    memory.forget([told.facts[0].id])

    prompt = memory.context(HOME).text

    assert CAVEAT in prompt and "divorce" not in prompt + str(texts(memory))


def test_a_profile_puts_it_last_and_says_so(oslo, memory):
    def lasting(**clocks):
        return [fact.text for fact in memory.profile("Ada", **clocks).lasting.facts]

    assert lasting() == ["Ada's job is nurse.", f"{oslo.text} ({CAVEAT})"]
    assert lasting(as_of="2025-02-01") == [oslo.text, "Ada's job is nurse."]
