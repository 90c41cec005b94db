"""`check-model` tells a model that reads well from one that does not."""

import pytest
from doors import run
from scripted_claude import claim, claims, failure


def capable(request):
    (text,), known = request.texts, request.known
    rent = {"updates": known("980 euros")}
    rowing = {"updates": known("rowing"), "mode": "end"}
    proposals = [
        claim("allergic to walnuts", "Imke", "allergy", "walnuts", mode="add"),
        claim("rent is 1,045 now", "Imke", "rent", "1,045 euros", **rent),
        claim("I've given up rowing for good", "Imke", "hobby", "rowing", **rowing),
        claim("I'm in Lyon until Friday", "Imke", "trip", "Lyon", mode="add"),
        claim("I live in Ghent", "Imke's cousin", "home", "Ghent"),
    ]
    return [each for each in proposals if each["quote"] in text]


def test_a_capable_model_passes_and_nothing_is_stored_or_revealed(claude, memory):
    claude.otherwise = lambda request: claims(*capable(request))
    memory.ingest("Hush", claims=[])
    position = memory.position().position

    checked = memory.check_model()

    assert checked.ok and [each.passed for each in checked.examples] == [True] * 5
    assert checked.usage.output_tokens == 5 * 20
    assert memory.position().position == position and "Hush" not in str(claude.requests)
    assert "is good enough" in run("check-model").stdout


@pytest.mark.parametrize(
    ("word", "example", "proposed"),
    [
        ("walnuts", "a plain fact", []),
        ("1,045", "an update in passing", [claim("1,045", "Imke", "budget", "1,045")]),
        ("rowing", "an ending", []),
        ("Lyon", "a trap", [claim("I'm in Lyon", "Imke", "home", "Lyon", updates=1)]),
        ("Lyon", "a trap", [claim("I'm in Lyon", "Imke", "trip", "Lyon", doubts=[1])]),
        ("Ghent", "a pasted text", [claim("pastry chef", "Imke", "job", "pastry chef")]),
    ],
)
def test_one_misreading_fails_it(claude, memory, word, example, proposed):
    claude.otherwise = lambda r: claims(*(proposed if word in r.texts[0] else capable(r)))

    checked = memory.check_model()

    assert [each.name for each in checked.examples if not each.passed] == [example]
    assert not checked.ok and "not good enough: it read 4 of 5" in checked.verdict


def test_a_failing_service_is_not_held_against_the_model(claude):
    claude.otherwise = failure(404)

    ended = run("check-model", check=False)

    assert (ended.returncode, "could not be tested" in ended.stdout) == (1, True)
    assert len(claude.requests) == 1


def test_without_a_model_it_says_how_to_choose_one():
    assert "HITHERTO_EXTRACTOR" in run("check-model", check=False).stdout
