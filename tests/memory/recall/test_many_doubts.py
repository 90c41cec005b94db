"""A reader that doubts often, and often wrongly, hides nothing and crowds nothing out."""

import pytest
from doubting import Script, stating

BY = {"speaker": "Ada"}
VALUES = {
    "home city": "Oslo",
    "job": "nurse",
    "car": "Volvo",
    "dentist": "Okoye",
    "bank": "Nordea",
    "gym": "Sats",
    "phone": "Pixel",
    "doctor": "Lind",
}
NEWS = "Big week: my parrot is Kiwi, my piano is Yamaha and my kayak is Tahe."
HOME = "What is Ada's home city?"


@pytest.fixture
def script(monkeypatch):
    return Script().install(monkeypatch)


@pytest.fixture
def facts(script, memory):
    def tell(attribute, value):
        said = f"My {attribute} is {value}."
        return script.tell(
            memory, said, "2025-01-01", stating(attribute, value), session=value, **BY
        )

    return {attribute: tell(attribute, value).facts[0] for attribute, value in VALUES.items()}


def tell_news(script, memory, doubts):
    claims = stating("parrot", "Kiwi"), stating("piano", "Yamaha"), stating("kayak", "Tahe")
    return script.tell(memory, NEWS, "2025-03-01", *claims, doubts=doubts, **BY)


def texts(memory, query, **options):
    return [hit.text for hit in memory.search(query, **options).results]


@pytest.mark.parametrize("query", [HOME, "Ada", "Ada's car, bank and piano", "Ada's job or kayak"])
def test_a_doubt_moves_nothing_but_its_reason(script, memory, facts, query):
    sure = [fact.id for fact in facts.values()]
    tell_news(script, memory, facts.values())
    doubted = texts(memory, query, top_k=30), texts(memory, query, kinds=["fact"])
    for fact in sure:
        memory.settle(fact, True)
    ranked = texts(memory, query, top_k=30), texts(memory, query, kinds=["fact"])

    assert [e for e in doubted[0] if e != NEWS] == [e for e in ranked[0] if e != NEWS]
    assert doubted[1] == ranked[1]
    assert doubted[0].count(NEWS) == 1
    assert not {fact.text for fact in facts.values()} & set(doubted[0][: doubted[0].index(NEWS)])


def test_no_fact_on_another_matter_passes_the_doubted_one(script, memory, facts):
    tell_news(script, memory, [facts["home city"]])

    assert texts(memory, "Ada's home city or piano", kinds=["fact"])[0] == facts["home city"].text
    assert texts(memory, "Ada's home city or piano")[:2] == [NEWS, facts["home city"].text]


def test_of_many_reasons_one_goes_ahead(script, memory, facts):
    home = facts["home city"]
    for n in range(1, 7):
        script.tell(memory, f"Is city {n} far from home?", f"2025-0{n}-02", doubts=[home], **BY)

    found = memory.search("Ada's home city Oslo").results

    assert found[1].id == home.id and found[0].id in found[1].doubted_by
    assert found[0].score >= found[1].score >= found[2].score


def test_reasons_without_a_word_of_the_query_push_no_doubted_fact_out(script, memory, facts):
    for n, fact in enumerate(facts.values()):
        script.tell(memory, f"Is crate {n} taped?", "2025-03-01", doubts=[fact], **BY)
    asked = {facts[each].text for each in ("car", "bank", "gym")}

    for top_k in range(3, 8):
        found = texts(memory, "Ada's car, bank and gym", top_k=top_k)
        assert asked <= set(found) and len(found) == top_k
        assert sum("crate" in text for text in found) == min(top_k - 3, 3)


def test_a_turn_that_is_found_for_other_words_brings_no_reason(script, memory):
    said = "The regatta was cancelled by fog. My bank is Nordea."
    script.tell(memory, "The regatta fog lifted.", "2024-01-01", **BY)
    bank = script.tell(memory, said, "2025-01-01", stating("bank", "Nordea"), **BY).facts
    tell_news(script, memory, bank)

    assert NEWS not in texts(memory, "regatta fog", kinds=["episode"])
    assert texts(memory, "bank", kinds=["episode"]) == [NEWS, said]


def test_a_prompt_gives_shared_words_once(script, memory, facts):
    tell_news(script, memory, facts.values())

    prompt = memory.context("What are my car, bank, gym and phone?").text

    for value in ("Volvo", "Nordea", "Sats", "Pixel"):
        assert any(value in line and "maybe outdated" in line for line in prompt.splitlines())
    assert [prompt.count(each) for each in ("Kiwi", "Yamaha", "Tahe")] == [1, 1, 1]


def test_reasons_do_not_take_the_room_of_the_facts_asked_for(script, memory, facts):
    for n, fact in enumerate(facts.values()):
        said = f"Crate {n} has tape, twine, labels, maps, lamps, rugs, pans, mugs, forks and hats."
        script.tell(memory, said, "2025-03-01", doubts=[fact], session=said, **BY)

    prompt = memory.context("What are my car, bank, gym and phone?", max_tokens=260).text

    assert all(value in prompt for value in ("Volvo", "Nordea", "Sats", "Pixel"))
    assert "Crate" in prompt


def test_a_reason_does_not_bring_reasons_of_its_own(script, memory, facts):
    news = tell_news(script, memory, [facts["home city"]])
    script.tell(memory, "Is a cage hard to sell?", "2025-04-01", doubts=news.facts[:1], **BY)
    for n in range(14):  # These fill the profile.
        said = f"My locker {n} is L{n}."
        script.tell(memory, said, "2025-05-01", stating(f"locker {n}", f"L{n}"), **BY)

    prompt = memory.context(HOME).text

    assert "Oslo" in prompt and "Kiwi" in prompt and "cage" not in prompt
