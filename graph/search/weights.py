"""The weights of an episode's features, with and without vectors."""

HYBRID = {"keywords": 3.0, "meaning": 6.0, "named_speaker": 2.0, "dated": 3.0}
KEYWORDS_ONLY = {"keywords": 4.0, "named_speaker": 2.0, "dated": 3.0}
