"""Puts any model's cosines on the default model's scale, where unrelated texts are near 0.

Many models give every pair of texts a cosine above 0.7. What all texts share is estimated from
the sentences below, which have nothing else in common, and taken out of each vector.
"""

import numpy as np
from numpy.typing import NDArray

STATEMENTS = """\
I moved the sofa into the spare room.
The invoice was paid on the third of the month.
My cousin keeps goats on a hillside.
We replaced the database driver last sprint.
That film was far too long.
Glaciers carve valleys over thousands of years.
I take my coffee without sugar.
The referee stopped the match in the rain.
Thanks, that really helps!
She is learning the cello at evening classes.
The ferry leaves from the northern pier.
His doctor advised a week of rest.
Parliament debated the new tax.
I bought a green raincoat yesterday.
Our landlord has repaired the gutter.
The exam covers fractions and decimals.""".splitlines()

QUESTIONS = """\
Where did I put the spare key?
How do volcanoes form?
What did the accountant say?
Who is coming to the wedding?
Which library parses the files?
When does the museum open?
Why was the flight delayed?
Does she like spicy food?
favourite podcast
How many players are on a team?
What is the dose for a child?
Can you fix this sentence?
status of the garden fence
Is the election next year?
What was the song about?
How much does the rent cost?""".splitlines()


def centred(vectors: NDArray[np.float32], centre: NDArray[np.float32]) -> NDArray[np.float32]:
    return unit(vectors) - centre


def centre_of(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Their mean, less the share of it that is only chance in so few."""
    rows = unit(vectors)
    mean = rows.mean(axis=0)
    chance = float(rows.var(axis=0, ddof=1).sum()) / len(rows)
    return mean * max(1 - chance / max(float(mean @ mean), 1e-9), 0)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
