"""The chance that a prompt needs each turn of a shortlist."""

import numpy as np

from ..index.columns import Floats, Mask
from ..index.view import View
from ..options import SearchSettings
from ..ranking.relevance import ANSWERS, least_relevance
from ..ranking.scores import episode_strength
from ..ranking.shortlist import Shortlist
from .turn_links import SHORT_TERMS, may_correct
from .weights import WEIGHTS

NEEDED, _NEEDED_IF_BUSY = 0.006, 0.04
"""The chance of being needed from which a turn is shown, in a memory of few turns and of many."""

_NEWS, _SOME_NEWS = 0.6, 0.08
"""From these chances a turn counts as news in full, and at all."""
_FEW_TURNS = 70
"""With this many turns of news, a memory is halfway to busy."""
_REASONS = {"match_relative": 0.5, "answer_in_topic": 0.1, "later_conversation_change": 0.3}
_NEAR, _TEMPERATURE = 5.2, 1.6
"""In the units of the ranking: how far behind its best a turn may be, and how fast need falls."""
_FARTHEST = 10
"""How far behind the lead a strength is still told apart, in the units of the ranking."""
_GOES_ON = 0.8
"""A short answer takes this share of the need of the same speaker's turn before it."""
_FRAGMENT_TERMS, _MATCHES_ALONE = 4, 0.8
_MAX_REPLIES = 2
_REPLY_RELEVANCE = 0.7


def usefulness(shortlist: Shortlist, settings: SearchSettings) -> Floats:
    """For each of the shortlist's turns, or 0 if it is not to be shown."""
    query, episodes, relevance = shortlist.query, shortlist.episodes, shortlist.episodes.relevance
    worth = _worth(shortlist) * episodes.offered * shortlist.ranked
    if not relevance.any():
        return relevance
    if not query.sentences:
        return _overview(shortlist, worth)
    strength = episode_strength(shortlist, settings)[0]
    features, quiet = describe(shortlist, strength), quietness(shortlist.view)
    logits = sum(
        (busy + quiet * (few - busy)) * features[name] for name, (few, busy) in WEIGHTS.items()
    )
    # A turn needs a reason: it matches, answers within the topic, or may tell of a later change.
    has_reason = np.array([features[name] >= least for name, least in _REASONS.items()]).any(0)
    need: Floats = (worth > 0) * has_reason / (1 + np.exp(-logits))
    # What search puts first is needed too, unless it is chatter or about someone else.
    ranked = (worth >= _SOME_NEWS) & (features["lacks_name"] < 0.5)
    ranked &= shortlist.best_in_conversation(relevance) >= 0.5 * relevance.max()
    ranked &= shortlist.replies | (features["match_relative"] >= 0.3)
    behind = strength[ranked].max(initial=0) - strength[ranked]
    is_near = behind <= _NEAR * (1 - quiet / 2)  # Among few turns, its tenth is any turn.
    need[ranked] = np.maximum(need[ranked], is_near * np.exp(-behind / _TEMPERATURE))
    if not any(name.speaks for name in query.names):  # Among many, others' facts look alike.
        need *= 1 - features["lacks_name"] * (1 - quiet)
    best = float(features["best_match"])
    need *= best >= least_relevance(query)  # Most messages of a chat need no memory.
    goes_on = shortlist.answers & (episodes.lengths <= SHORT_TERMS) & (worth >= _SOME_NEWS)
    need = np.maximum(need, _GOES_ON * goes_on * _of_last_turn(shortlist, need))
    # "Sorry, the 21st" means nothing without the turn before it, and no more than that turn does.
    is_fragment = may_correct(shortlist.view, episodes.rows, _FRAGMENT_TERMS)
    is_fragment &= (_of_last_turn(shortlist, worth) >= _NEWS) & ~shortlist.answers
    need *= ~is_fragment | (features["match_relative"] >= _MATCHES_ALONE)
    need *= need >= min(NEEDED / quiet**2, _NEEDED_IF_BUSY)

    # An assistant's turn is shown only where it answers better than anything the user said.
    asked = shortlist.before(relevance * (need == 0)) * (not query.asks.of_self)
    replies = np.maximum(relevance, asked) * (worth == 0) * episodes.offered
    for place in np.argsort(-replies)[:_MAX_REPLIES]:
        if replies[place] >= max(_REPLY_RELEVANCE, best + 0.05):
            need[place] = replies[place]
    return need


def _overview(shortlist: Shortlist, worth: Floats) -> Floats:
    """For a question that names only people or days, such as "what did we talk about yesterday?":
    the news, and the user's longest turn of each conversation that had none."""
    episodes, dates = shortlist.episodes, shortlist.query.dates
    wanted = (episodes.relevance >= max(ANSWERS, episodes.relevance.max())) & (worth > 0)
    if not dates:
        return wanted * worth * (worth >= _NEWS)
    wanted &= episodes["local_at"] >= min(start for start, _ in dates)
    standing = np.where(
        worth >= _NEWS, worth, _NEWS * episodes.lengths / (1 + episodes.lengths.max())
    )
    standing *= wanted
    return standing * ((worth >= _NEWS) | (standing == shortlist.best_in_conversation(standing)))


def describe(shortlist: Shortlist, strength: Floats) -> dict[str, Floats | Mask | float]:
    """The features of the shortlist's turns, mostly between -1 and 1. The lead is the best match
    among those with news. A later turn may replace it without a word of the question."""
    episodes, worth = shortlist.episodes, _worth(shortlist)
    is_bare = shortlist.answers & (episodes.lengths <= SHORT_TERMS)

    def with_question(values: Floats) -> Floats:
        return np.where(is_bare, np.maximum(values, shortlist.before(values)), values)

    # A bare answer need not sound like news.
    news, change = np.minimum(worth / _NEWS * (1 + 2 * is_bare), 1), episodes["change"] / 100
    relevance = with_question(episodes.relevance)
    matches = relevance * news
    lead = int(matches.argmax())
    relative = matches / (matches[lead] or 1)
    meaning = np.maximum(episodes.meaning, shortlist.best_fact(shortlist.facts.meaning))
    meaning = with_question(meaning)
    # Some turns are like all others, so a cosine counts only as far as it passes their usual one.
    vectors = shortlist.view.index.episodes.texts.vectors(episodes.rows)
    like_lead = with_question(vectors @ (vectors[lead] - vectors.mean(axis=0)))
    is_elsewhere = shortlist.conversation != shortlist.conversation[lead]
    later = ((episodes["at"] > episodes["at"][lead]) & is_elsewhere) * matches[lead]
    in_topic = shortlist.best_in_conversation(relevance * (worth > 0)) ** 4
    return {
        "bias": 1,
        "best_match": matches[lead],
        "news": news,
        "match_relative": relative,
        "coverage": with_question(episodes.coverage),
        "meaning": meaning - meaning[lead],
        "strength": np.clip((strength - strength[lead]) / _FARTHEST, -1, 0.2),
        "lacks_name": (episodes.named[lead] - episodes.named).clip(0) * (1 - change),
        "figure_asked": (episodes["has_figure"] > 0) & shortlist.query.asks.figure,
        "answer_in_topic": in_topic * shortlist.answers * news,
        "like_lead": np.minimum(like_lead, 0.4),
        "later": later,
        "later_change": later * change,
        "later_conversation_change": later * shortlist.best_in_conversation(change),
        "later_lasting": later * episodes["lasting"] / 100,
        "later_like_lead": later * like_lead,
    }


def quietness(view: View) -> float:
    """From 1 towards 0 as a memory holds more news. Among a few turns, a faint match may be
    the answer. Among many, some always match faintly."""
    news = np.count_nonzero((view.index.episodes["news"] >= 100 * _NEWS) & view.episodes)
    return 1 / (1 + int(news) / _FEW_TURNS)


def _worth(shortlist: Shortlist) -> Floats:
    """From 0, for an assistant's turn that was not asked for, to 1. A request that gives figures
    tells something too."""
    episodes = shortlist.episodes
    told = np.maximum((episodes["news"] + 1) / 101, _SOME_NEWS * (episodes["has_figure"] > 0))
    spoken = np.where(episodes["by_user"], told, shortlist.query.asks.assistant)
    return np.where(episodes["is_source"], 1, spoken)


def _of_last_turn(shortlist: Shortlist, values: Floats) -> Floats:
    """For each turn, the value of the same speaker's turn before it."""
    before = shortlist.before(values)
    return np.where(shortlist.replies, shortlist.before(before), before)
