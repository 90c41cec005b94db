"""Puts any model's cosines on the default model's scale, to which the ranking was fitted.

Many models give every pair of texts a cosine above 0.7. What all texts share is estimated from
the pairs below, which have nothing else in common, and taken out of each vector. A gain then
gives a question and its answer the cosine that the default model gives them.
"""

from typing import NamedTuple

import numpy as np

from .transformer import Floats

_PAIRS = {
    "Where did the couch go?": "I moved the sofa into the spare room.",
    "When was the bill settled?": "The invoice was paid on the third of the month.",
    "Who has farm animals?": "My cousin keeps goats on a hillside.",
    "Which library changed in the backend?": "We replaced the database driver last sprint.",
    "What did she think of the movie?": "That film was far too long.",
    "How does ice shape mountains?": "Glaciers carve valleys over thousands of years.",
    "favourite hot drink": "I take my coffee without sugar.",
    "Why did the game end early?": "The referee stopped the match in the rain.",
    "Does she play an instrument?": "She is learning the cello at evening classes.",
    "Where do I catch the boat?": "The ferry leaves from the northern pier.",
    "What medical advice did he get?": "His doctor advised a week of rest.",
    "What are the politicians discussing?": "Parliament debated the new tax.",
    "What clothes did I get?": "I bought a green raincoat yesterday.",
    "status of the roof repair": "Our landlord has fixed the gutter.",
    "What is on the maths test?": "The exam covers fractions and decimals.",
    "Which flowers are in the garden?": "Thanks! The tulips came up nicely this spring.",
    "How much is the rent?": "The flat costs 900 a month, with heating.",
    "Who is getting married?": "Great news: Noor and Tom have set a date for the wedding.",
    "What is he reading?": "I'm halfway through a novel about a lighthouse.",
    "Can I eat peanuts?": "I have a severe nut allergy.",
    "What does she do for a living?": "I work as a pharmacist at the station.",
    "holiday plans": "We're flying to Crete for two weeks in June.",
    "How do I stay fit?": "I swim forty lengths every morning.",
    "What is wrong with the car?": "The mechanic says that the clutch is worn out.",
}
QUESTIONS, ANSWERS = list(_PAIRS), list(_PAIRS.values())

DEFAULT_COSINES = (0.053, 0.414)
"""The default model's means: for a question with the others' answers, and with its own."""
_GAINS = (0.5, 2.0)


class Calibration(NamedTuple):
    query_centre: list[float]
    text_centre: list[float]
    gain: float

    def centred(self, vectors: Floats, as_query: bool) -> Floats:
        centre = self.query_centre if as_query else self.text_centre
        return _unit(vectors) - np.array(centre, np.float32)


def calibrate(questions: Floats, answers: Floats) -> Calibration:
    """From a model's vectors of QUESTIONS and ANSWERS."""
    questions, answers = _unit(questions), _unit(answers)
    query_centre, text_centre = questions.mean(axis=0), answers.mean(axis=0)
    wanted_chance, wanted_match = DEFAULT_COSINES
    # Take out no more than brings unrelated texts down to where the default model has them.
    share, match = 0.0, 0.0
    for share in np.linspace(0, 1, 101).tolist():
        chance, match = cosines(questions - share * query_centre, answers - share * text_centre)
        if chance * wanted_match <= wanted_chance * match:
            break
    gain = float(np.clip(wanted_match / max(match, 1e-9), *_GAINS))
    return Calibration((share * query_centre).tolist(), (share * text_centre).tolist(), gain)


def cosines(questions: Floats, answers: Floats) -> tuple[float, float]:
    """The mean for a question with the others' answers, and with its own."""
    table = _unit(questions) @ _unit(answers).T
    own = np.eye(len(table), dtype=np.bool_)
    return float(table[~own].mean()), float(table[own].mean())


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
