"""A fact says nothing that nobody said, whichever way its turn was read."""

import pytest
from reading import current, tell, texts, turns, words

from hitherto.language.local.network import network


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("I have type I diabetes", "type I diabetes"),
        ("My favourite film is Despicable Me", "Despicable Me"),
        ("I work at a coal mine", "coal mine"),
        ("Our salary band is from 50k to 70k", "50k"),
        ("The db1 replica count is 1, sorry 2", "db1"),
    ],
)
def test_words_that_only_look_like_pronouns_or_old_values_stay(reader, said, kept):
    assert kept in words(reader.told(said))


def test_only_a_correction_replaces_the_end_of_a_number(reader):
    assert "1 950" not in words(reader.told("My rent is 1 200", "My rent went down to 950"))


@pytest.mark.parametrize("then", ["She has joined Corvid.", "Ana Ruiz now works at Corvid."])
def test_an_ending_beside_a_new_value_closes_the_old_one(reader, then):
    facts = reader.told("Ana Ruiz works at Birch.", f"Ana Ruiz no longer works at Birch. {then}")
    assert "Ana Ruiz works at Birch." not in texts(facts)


def test_reprocessing_some_turns_reads_each_after_its_own_neighbours(reader):
    memory = reader.fresh()
    talk = "My sister Ana is a nurse.", "Nice day.", "Anyway.", "My boss is Carla."
    ids = [memory.ingest(**turn).episode.id for turn in turns(*talk, "She lives in Porto.")]
    before = texts(current(memory))
    memory.reprocess([ids[0], ids[-1]])
    assert texts(current(memory)) == before
    assert "Carla lives in Porto." in before


def test_an_assistants_echo_does_not_bring_back_what_was_forgotten(reader):
    note = "AI: Okoro lives in Leeds."
    assert "Leeds" in words(tell(reader.fresh(), note))
    memory = reader.fresh()
    (fact,) = tell(memory, "Okoro lives in Leeds.")
    memory.forget(fact.id)
    assert "Leeds" not in words(tell(memory, note, session="later"))


def test_a_tool_closes_no_fact_of_the_user_in_a_batch_either(reader):
    talk = turns("Ana lives in Oslo.", "Ana moved to Rome.", "Ana no longer lives in Oslo.")
    talk[1] |= {"role": "tool", "speaker": None}
    singly, together = reader.fresh(), reader.fresh()
    for turn in talk:
        singly.ingest(**turn)
    together.ingest_batch(talk)
    one, other = ([(f.text, f.status) for f in m.facts(all=True).facts] for m in (singly, together))
    assert sorted(one) == sorted(other)


def test_an_erasure_empties_the_caches_of_words(reader):
    memory = reader.fresh()
    tell(memory, "My nickname is zqxkvbnw")
    held = (cell.cell_contents for cell in network().vocabulary._pieces.__closure__)
    (cache,) = (each for each in held if hasattr(each, "cache_info"))
    assert cache.cache_info().currsize
    memory.erase(everything=True)
    assert cache.cache_info().currsize == 0
