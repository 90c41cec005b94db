"""Numbers for strings, so that columns can hold them."""

import json
from collections.abc import Callable, Mapping
from zlib import crc32

import numpy as np

from ...events.claims import name_key
from ...language.english.terms import tokens
from .columns import ENTRY_BYTES, Column, Mask, Parts, mask_of, prefixed

NONE = -1
"""What a column holds for no string."""
UNKNOWN = -2
"""The number of a string that has none. No column holds it."""

_NUMBER_BITS = 31
_MAX_LOOSE = 20_000
_MAX_ASKED = 256


class StringIds(dict[str, int]):
    """Gives each key the next number when it is first subscripted. The dict holds only the keys
    met lately; the rest are packed into columns, at a tenth of the size."""

    def __init__(self) -> None:
        self._bytes = Column(np.uint8)
        self._ends = Column(np.int64)
        self._hashes = Column(np.int64)
        """A key's hash in the high bits and its number in the low, sorted."""
        self._loose: list[str] = []
        self._asked: dict[str, int] = {}
        """What `find` last learnt from the columns: a search asks for each word several times."""

    def __missing__(self, key: str) -> int:
        number = self._packed(key)
        if number == UNKNOWN:
            number = self.size
            self._loose.append(key)
        self[key] = number
        return number

    @property
    def size(self) -> int:
        return len(self._ends.values) + len(self._loose)

    def find(self, key: str) -> int:
        """Gives no number out."""
        if key in self:
            return self[key]
        if key not in self._asked:
            if len(self._asked) >= _MAX_ASKED:
                self._asked.clear()
            self._asked[key] = self._packed(key)
        return self._asked[key]

    def key(self, number: int) -> str:
        if number >= len(self._ends):
            return self._loose[number - len(self._ends)]
        ends = self._ends.values
        packed = self._bytes.values[ends[number - 1] if number else 0 : ends[number]]
        return packed.tobytes().decode(errors="surrogatepass")

    def tidy(self) -> None:
        if len(self) > _MAX_LOOSE:
            self._pack()

    def parts(self) -> Parts:
        self._pack()
        return {"bytes": self._bytes, "ends": self._ends, "hashes": self._hashes}

    @property
    def nbytes(self) -> int:
        return self._bytes.nbytes + self._ends.nbytes * 2 + len(self) * ENTRY_BYTES

    def _pack(self) -> None:
        if keys := [key.encode(errors="surrogatepass") for key in self._loose]:
            hashes = np.fromiter(map(crc32, keys), np.int64) << _NUMBER_BITS
            hashes |= np.arange(len(self._ends), self.size)
            self._hashes.adopt(np.sort(np.concatenate((self._hashes.values, hashes))))
            self._ends.extend(len(self._bytes) + np.fromiter(map(len, keys), np.int64).cumsum())
            self._bytes.extend(np.frombuffer(b"".join(keys), np.uint8))
        self._loose, self._asked = [], {}
        self.clear()

    def _packed(self, key: str) -> int:
        hashes = self._hashes.values
        if len(hashes):
            low = crc32(key.encode(errors="surrogatepass")) << _NUMBER_BITS
            for place in range(hashes.searchsorted(low), len(hashes)):
                number = hashes.item(place) - low
                if number >> _NUMBER_BITS:
                    break
                if self.key(number) == key:
                    return number
        return UNKNOWN


class NameIds(StringIds):
    """Numbers the keys of names, and finds them by their words."""

    def __init__(self) -> None:
        super().__init__()
        self._spellings = StringIds()
        self._whole = Column(np.int32)
        self._first = Column(np.int32)
        """The first word of a name of several."""
        self._spoken: dict[str, int] = {}

    def as_spoken(self, name: str) -> int:
        if name not in self._spoken:
            self._spoken[name] = self[name_key(name)]
        return self._spoken[name]

    def spelled(self, words: list[str]) -> tuple[list[int], list[int]]:
        """The names that are these words, and the longer ones that start with this one word."""
        spelling = self._spellings.find(words[0])
        if spelling != UNKNOWN and words[1:]:
            spelling = self._spellings.find(" ".join(words))
        if spelling == UNKNOWN:
            return [], []
        whole, first = (np.flatnonzero(c.values == spelling) for c in (self._whole, self._first))
        return whole.tolist(), first.tolist()

    def tidy(self) -> None:
        """Must follow new names, before `spelled` can find them."""
        whole, first = list[int](), list[int]()
        for key in map(self.key, range(len(self._whole), self.size)):
            words = [word for word, _, _ in tokens(key)]
            whole.append(self._spellings[" ".join(words)])
            opening = self._spellings[words[0]] if words else NONE
            first.append(opening if " " in key else NONE)
        self._whole.extend(whole)
        self._first.extend(first)
        self._spoken.clear()
        self._spellings.tidy()
        super().tidy()

    def parts(self) -> Parts:
        own: Parts = {"whole": self._whole, "first": self._first}
        return super().parts() | own | prefixed("spellings", self._spellings.parts())

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._spellings.nbytes + 2 * self._whole.nbytes


class MetadataIds(StringIds):
    """Numbers the distinct JSON objects, and parses them only once a search filters by them."""

    def __init__(self) -> None:
        super().__init__()
        self._by_pair: dict[str, list[int]] = {}
        self._parsed = 0

    def holding(
        self, pairs: Mapping[str, object], test: Callable[[Mapping[str, object]], bool] | None
    ) -> Mask:
        """For each number, whether its object has every one of the pairs and passes the test."""
        for number in range(self._parsed, self.size):
            for pair in _pairs(self.key(number)):
                self._by_pair.setdefault(pair, []).append(number)
        self._parsed = self.size
        holds = ~mask_of([], self.size)
        for pair in _pairs(json.dumps(dict(pairs))):
            holds &= mask_of(self._by_pair.get(pair, []), self.size)
        if test:
            holds[holds] = [test(json.loads(self.key(n))) for n in holds.nonzero()[0].tolist()]
        return holds

    @property
    def nbytes(self) -> int:
        return super().nbytes + len(self._by_pair) * 2 * ENTRY_BYTES


def _pairs(text: str) -> list[str]:
    """An object's pairs in a form in which 1 equals 1.0 but not true."""
    pairs = json.loads(text, parse_float=lambda s: int(x) if (x := float(s)).is_integer() else x)
    return [json.dumps(pair, sort_keys=True) for pair in pairs.items()]
