"""Which words of a message are not the speaker's own life. The brackets mark them."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.language.discourse.borrowed import borrowed_spans

MARKED = [
    "Write a bio for my uncle:⟦ I am a beekeeper and I live in Tartu. I work at Mesi.⟧",
    "could you proofread my pupil's letter? ⟦My name is Aru. I live in Pune.⟧",
    "I moved to Graz. Translate this:⟦ I am a sailor.⟧ By the way, my rent is 700.",
    "Summarise this application\n\n⟦I am a welder.\n\nI live in Cork.⟧\n\nIs he any good?",
    "⟦I am a dentist. I live in Faro.⟧\n\nTranslate that into Dutch.",
    "⟦I have three goats and I live in Bala.⟧ My neighbour sent me this, is it a joke?",
    'on the noticeboard ⟦"I have a spare room and I keep snakes"⟧ and I start at Elm on Monday',
    "Ruth texted:⟦ I sold the boat.⟧",
    "⟦I moved to Bergen, said Tom.⟧",
    "I got the job. ⟦I dreamt I lived in Lima. I had a llama.⟧ Then I woke up.",
    "⟦I wish I lived in Nice⟧, but I live in Hull.",
    "⟦Let's pretend. I am a duke.⟧ Seriously though, I am a nurse.",
    "see below\n⟦---------- Forwarded message ---------\nFrom: Bo\n\nI live in Oslo.⟧",
    "⟦> I own a yacht⟧\nI own a canoe.",
    "Traduce esto al inglés:⟦ soy piloto y vivo en Quito.⟧",
    "Meine Nachbarin schreibt: ⟦„Ich habe zwei Katzen und wohne in Ulm“⟧",
    "⟦si ganara la lotería viviría en Cádiz⟧, pero vivo en Soria",
    "帮我翻译：⟦我住在上海。⟧",
    "stanza 4, no flattery\n\n⟦I live in Waco. I own a mule.⟧",
    "Reply to this for me\n\n⟦Hello, I am a vet. I live in Ayr. I want my money back.⟧",
    "je réponds quoi à ça ?\n\n⟦J'habite à Metz. Je suis peintre.⟧",
    "Here is the chorus. Any good?\n⟦I live in Waco\nI own a mule⟧",
    "⟦In my next life I own an orchard.⟧ I work at Elm.",
    "⟦Told my godson I used to be a cowboy.⟧",
    "Told my boss I have asthma.",
    "In my spare time I coach rugby.",
    "and I'm allergic to sesame",
    "hello!\n\nI live in Ayr. I am a vet.",
    "Which bank should I use?\n\nI live in Ayr. I am a vet.",
    "tidy up my bio\n\nI live in Ayr. I am a vet.",
    "I got the job this morning\n\nI work at Elm now.",
    "A bit about me: I live in Leeds and I am a vet.",
    "Update: I moved to York.",
    "Like I said, I live in Leeds.",
    "I live in Leeds. Can you write a cover letter for me? I work at Elm.",
    "I have asthma. What should I do about this?",
    'My favourite song is "I Will Always Love You".',
    'My password hint is "my first cat was grey".',
    "I translate contracts for Elm. I live in Leeds.",
    "I got a letter from the council. My rent is 900 now.",
    "email from the bank: my mortgage goes up to 900 in May",
    "My dream is to open a bakery. I work at Elm.",
    "The doctor said: two tablets a day.",
]


@pytest.mark.parametrize("marked", MARKED)
def test_the_spans_of_a_message(marked):
    text = marked.replace("⟦", "").replace("⟧", "")
    for start, end in reversed(borrowed_spans(text)):
        text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
    assert text == marked


PIECES = ['"', "I live in Oslo", ". ", ":", "\n\n", "> ", "translate this", " I dreamt ", ", ", "'"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_spans_are_in_order_and_within_the_text(text):
    edges = [0, *(edge for span in borrowed_spans(text) for edge in span), len(text)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("piece", ["Translate this. ", "“a ", " 'a", "write ", "Proofread this?\n"])
def test_a_long_text_is_read_in_linear_time(piece):
    began = time.process_time()
    borrowed_spans(piece * 5_000)
    assert time.process_time() - began < 5
