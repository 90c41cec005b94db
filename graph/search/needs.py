"""The weights of a turn's chance of being needed. Written by bench/fit_needs.py."""

WEIGHTS = {
    "bias": (-5.55, -2.94),
    "best_match": (1.03, -4.68),
    "news": (0.50, 3.94),
    "match": (0.00, 0.00),
    "match_relative": (2.24, 0.00),
    "coverage": (3.85, 0.00),
    "meaning": (3.45, 0.00),
    "strength": (0.00, 1.99),
    "figure_asked": (1.25, 0.00),
    "in_topic": (0.00, 3.12),
    "answer_in_topic": (0.00, 6.51),
    "change_after_topic": (0.00, 0.53),
    "like_lead": (5.04, 2.19),
    "later": (0.08, -3.09),
    "later_change": (1.35, 1.42),
    "later_conversation_change": (1.41, 0.00),
    "later_lasting": (-1.24, 2.13),
    "later_like_lead": (1.86, 1.36),
}
