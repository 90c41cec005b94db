"""Each feature's weight in a quiet memory and in a busy one. Written by bench/fit_needs.py."""

WEIGHTS = {
    "bias": (-5.68, -6.63),
    "best_match": (0.81, -2.16),
    "news": (1.43, 2.74),
    "match_relative": (1.79, 2.24),
    "coverage": (4.33, 2.09),
    "meaning": (1.89, 4.97),
    "strength": (0.00, 1.23),
    "lacks_name": (1.58, -2.71),
    "figure_asked": (0.83, 1.01),
    "answer_in_topic": (0.00, 9.20),
    "like_lead": (5.29, 4.13),
    "later": (-0.36, -0.78),
    "later_change": (0.86, 3.30),
    "later_conversation_change": (1.02, 0.37),
    "later_lasting": (-0.93, 0.22),
    "later_like_lead": (2.24, 0.00),
}
