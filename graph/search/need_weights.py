"""Each feature's weight in a quiet memory and in a busy one. Written by bench/fit_needs.py."""

WEIGHTS = {
    "bias": (-5.26, -6.08),
    "best_match": (0.89, -2.21),
    "news": (0.95, 2.26),
    "match_relative": (1.79, 2.23),
    "coverage": (4.40, 1.99),
    "meaning": (1.82, 4.97),
    "strength": (0.00, 1.34),
    "lacks_name": (1.58, -2.57),
    "figure_asked": (0.88, 1.05),
    "answer_in_topic": (0.00, 9.16),
    "like_lead": (5.05, 4.25),
    "later": (-0.48, -0.77),
    "later_change": (0.76, 3.03),
    "later_conversation_change": (1.17, 0.61),
    "later_lasting": (-0.85, 0.13),
    "later_like_lead": (2.24, 0.00),
}
