"""How an extractor names a record that does not exist yet."""

import hashlib


def new_record_id(episode: str, label: str) -> str:
    """For a type with no key. The same episode and label give the same id, so a retry is safe."""
    return "t" + hashlib.sha256(f"{label}\n{episode}".encode()).hexdigest()[:16]
