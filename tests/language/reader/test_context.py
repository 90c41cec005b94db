"""What the reader does with the turns before, and with what memory holds."""

import io

import pytest
from reading import START, assert_share, current, rows, slots, tell, turns

from hitherto.language.extraction import Extraction, ExtractorContext, Turn, Utterance
from hitherto.language.local import LocalExtractor, extractor
from hitherto.language.local.judging import Link
from hitherto.language.local.wording import statement

ANSWERS = """
Where do you live? | Oslo | home | Oslo
Where do you work these days? | Norvik | employer | Norvik
Who is your dentist? | Dr Aho | dentist | Dr Aho
What do you do for a living? | nurse | job | nurse
Which car do you drive? | a Skoda | car | Skoda
Are you allergic to anything? | sesame | allergy | sesame
What's your phone number? | 555-0142 | phone number | 555-0142
When is your birthday? | May 2 | birthday | May 2
"""


def test_a_bare_answer_fills_the_slot_of_its_question(reader):
    def fills_it(question, answer, attribute, value):
        return slots(reader.told(f"AI: {question}", answer)) == {("Nia", attribute): value}

    assert_share(rows(ANSWERS), fills_it, floor=0.7)


CORRECTIONS = """
my rent is 915 | no sorry, 951 | 951
my locker number is 12 | oops, I meant 21 | 21
The launch is on May 3 | sorry, May 4 | May 4
My dentist is Dr Aho | I mean Dr Berg | Dr Berg
my phone number is 555-0142 | no wait, 0143 | 555-0143
I live in Bergen | sorry, I meant Bremen | Bremen
the door code is 4471 | typo, 4417 | 4417
"""


def test_a_correction_takes_the_place_of_what_was_just_said(reader):
    def is_corrected(first, second, value):
        memory = reader.fresh()
        said, corrected = turns(first, second)
        before = memory.ingest(**said).facts
        memory.ingest(**corrected)
        after = [(fact.subject, fact.attribute, fact.value) for fact in current(memory)]
        return after == [(fact.subject, fact.attribute, value) for fact in before] != []

    assert_share(rows(CORRECTIONS), is_corrected, floor=0.7)


def test_a_pronoun_draws_on_the_turn_that_names_it():
    named = Turn("named", Utterance("Marisol is my cousin.", START, "Nia"))

    def read(text):
        return LocalExtractor().extract(Utterance(text, START, "Nia"), ExtractorContext((named,)))

    borrowing, own = read("She lives in Porto."), read("I live in Porto.")
    assert (slots(borrowing.claims), borrowing.draws_on) == (
        {("Marisol", "home"): "Porto"},
        ("named",),
    )
    assert (slots(own.claims), own.draws_on) == ({("Nia", "home"): "Porto"}, ())


def test_erasing_a_turn_takes_its_name_from_behind_a_pronoun(memory):
    named, told = turns("Marisol is my cousin.", "She lives in Porto.")
    memory.ingest(**named, id="named")
    memory.ingest(**told, id="told")
    assert slots(current(memory))["Marisol", "home"] == "Porto"

    assert memory.erase(episodes=["named"]).extracted_again == ["told"]
    memory.export(file := io.BytesIO())
    assert b"Porto" in file.getvalue()
    assert b"marisol" not in file.getvalue().lower()
    assert "Marisol" not in repr(memory.facts(all=True))
    assert ("Nia", "home") not in slots(current(memory))


HINTS = """
I work at Norvik | Handed in my notice today
I drive a Skoda | picking up the new car tomorrow
I live in Oslo | Packing the last boxes
I live in Oslo | just got the keys to the new flat
I work at Norvik | my leaving do is on Friday
My manager is Ruth | meeting my new manager tomorrow
I'm vegetarian | had a great steak last night
My phone is a Pixel 6 | setting up the new phone tonight
"""


def test_a_hint_is_a_doubt(reader):
    def is_doubted(first, hint):
        memory = reader.fresh()
        said, hinted = turns(first, hint)
        (fact,) = memory.ingest(**said).facts
        result = memory.ingest(**hinted, id="hint")
        doubts = [(f.id, f.doubted_by) for f in memory.facts(doubted=True).facts]
        return [f.id for f in result.doubted] == [fact.id] and doubts == [(fact.id, ["hint"])]

    assert_share(rows(HINTS), is_doubted, floor=0.1)


@pytest.mark.parametrize(
    ("chance", "homes", "doubted"),
    [(0.99, ["Bergen"], []), (0.6, ["Bergen", "Oslo"], ["Oslo"])],
)
def test_an_unsure_change_is_a_doubt_and_closes_nothing(
    memory, monkeypatch, chance, homes, doubted
):
    def judged(network, passage, tagged, drafts, known, recent):
        return [{}, *({old: Link(replaces=chance) for old in known} for _ in drafts)]

    monkeypatch.setattr(extractor, "judged", judged)
    facts = tell(
        memory, "I live in Oslo", "Thanks, that helps a lot with the packing. I moved to Bergen"
    )
    assert sorted(fact.value for fact in facts if fact.attribute == "home") == homes
    assert [fact.value for fact in facts if fact.doubted_by] == doubted


LIFE = turns(
    "I live in Oslo and I work at Norvik.",
    "I drive a Skoda",
    "Marisol is my cousin.",
    "She lives in Porto.",
    "AI: Who is your dentist?",
    "Dr Aho",
    "my rent is 915",
    "no sorry, 951",
    "I moved to Bergen",
    "I play chess",
    "picking up the new car tomorrow",
    "Handed in my notice today",
    "I stopped playing chess",
    "I still live in Bergen",
    "I moved back to Oslo",
)
LIFE = [turn | {"id": f"e{number}"} for number, turn in enumerate(LIFE)]


def history(memory):
    return sorted(
        (
            f.text,
            f.subject,
            f.attribute,
            f.value,
            f.valid_from,
            str(f.valid_to),
            f.sources,
            f.doubted_by,
        )
        for f in memory.facts(all=True).facts
    )


def test_a_batch_gives_the_facts_and_doubts_of_single_ingests(reader):
    singly, batched = reader.fresh(), reader.fresh()
    for turn in LIFE:
        singly.ingest(**turn)
    batched.ingest_batch(LIFE)
    assert singly.facts(doubted=True).facts
    assert {"superseded", "ended"} <= {fact.status for fact in singly.facts(all=True).facts}
    assert history(batched) == history(singly)


def test_a_large_memory_still_closes_an_old_value_in_its_slot(memory):
    memory.ingest("I live in Oslo", at="2025-01-10", speaker="Nia")
    for shelf in range(11):
        stock = [
            {"subject": f"Shelf {shelf}", "attribute": "part", "value": f"p{n}", "mode": "add"}
            for n in range(100)
        ]
        assert len(memory.ingest("The stock.", at="2025-06-10", claims=stock).facts) == 100
    moved = memory.ingest("I moved to Bergen", at="2026-01-10", speaker="Nia")
    assert [fact.value for fact in moved.superseded] == ["Oslo"]


def test_reprocessing_what_this_reader_read_changes_nothing(memory):
    memory.ingest_batch(LIFE)
    before = history(memory)
    assert memory.reprocess().edits == []
    assert history(memory) == before


def test_a_second_reprocess_changes_nothing_and_a_revert_restores_the_facts(memory, monkeypatch):
    def by_an_older_reader(self, said, context=None):
        return Extraction(claims=(statement((0, len(said.text)), said),))

    with monkeypatch.context() as patched:
        patched.setattr(LocalExtractor, "extract", by_an_older_reader)
        memory.ingest_batch(LIFE)
    before = history(memory)

    run = memory.reprocess()
    after = history(memory)
    assert slots(current(memory))["Marisol", "home"] == "Porto"
    assert memory.reprocess().edits == []
    assert history(memory) == after != before

    memory.revert(run.id)
    assert history(memory) == before
