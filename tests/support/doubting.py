"""An extractor that makes of each text what the test has told it to, doubts included."""

from hitherto.events.claims import Claim
from hitherto.language.extraction import Extraction
from hitherto.language.local import LocalExtractor


def stating(attribute, value, subject="Ada", **fields):
    text = f"{subject}'s {attribute} is {value}."
    own = {"subject": subject, "attribute": attribute, "value": value}
    return Claim(**{"category": "person", "text": text, **own, **fields})


class Script(dict):
    """From a text to its extraction. Any other text is read as usual."""

    def install(self, monkeypatch):
        usual = LocalExtractor.read

        def read(extractor, turns, context):
            texts = [turn.utterance.text for turn in turns]
            return [
                self[text] if text in self else usual(extractor, [turn], context)[0]
                for text, turn in zip(texts, turns, strict=True)
            ]

        monkeypatch.setattr(LocalExtractor, "read", read)
        return self

    def tell(self, memory, text, at, *claims, doubts=(), draws_on=(), **fields):
        """`doubts` are facts, whose ids are those of their first claims."""
        ids = tuple(fact.id for fact in doubts)
        self[text] = Extraction(claims=claims, doubts=ids, draws_on=draws_on)
        return memory.ingest(text, at=at, **fields)
