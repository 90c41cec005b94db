"""What age, repetition and pins add to a row's rank. None of them decides whether it is found."""

import numpy as np

from ...events.times import DAY_US
from ...graph.rows import FOREVER
from ..index.columns import Floats, Ints, distinct, mask_of
from ..index.view import View
from ..options import SearchSettings

# In the units of the weights. Together they stay under what a fact gains by holding, and a pin
# outweighs any number of repeats.
_FADED = 0.4
_REPEATED = 0.25
_PINNED = 0.3


def fact_adjustment(view: View, rows: Ints, as_of: int, settings: SearchSettings) -> Floats:
    facts = view.index.facts
    last, episodes = mentions(view, rows, as_of)
    preference = facts["category"][rows] == view.index.labels.find("preference")
    faded = np.where(
        preference,
        _faded(last, as_of, settings.fade_preferences_days),
        _faded(last, as_of, settings.fade_facts_days),
    )
    repeated = preference * (1 - 1 / np.maximum(episodes, 1))
    return _REPEATED * repeated + np.where(facts["pinned"][rows], _PINNED, -_FADED * faded)


def episode_adjustment(said_at: Ints, as_of: int, settings: SearchSettings) -> Floats:
    return -_FADED * _faded(said_at, as_of, settings.fade_episodes_days)


def mentions(view: View, rows: Ints, as_of: int) -> tuple[Ints, Ints]:
    """When each fact was last stated by `as_of`, and in how many episodes. One that was only
    told later counts from its start. `rows` are sorted."""
    index, size = view.index, len(rows)
    sources = view.sources_of_facts(mask_of(rows, len(view.facts)))
    episodes = view.source_episodes.take(sources)
    facts = rows.searchsorted(view.source_facts.take(sources))
    times = index.episodes["at"][episodes]
    told = times <= as_of
    last = np.full(size, -FOREVER)
    np.maximum.at(last, facts[told], times[told])
    counts = np.bincount(distinct(facts[told] << 32 | episodes[told]) >> 32, minlength=size)
    return np.where(counts, last, index.facts["valid_from"][rows]), counts


def _faded(times: Ints, as_of: int, half_days: int) -> Floats:
    """From 0 towards 1. Whole days keep a repeated search's scores the same."""
    if not half_days:
        return np.zeros(len(times))
    age_days = np.maximum(as_of // DAY_US - times // DAY_US, 0)
    return age_days / (age_days + half_days)
