"""Follows to-do lists and named lists through what was said. Pure."""

from collections.abc import Iterable

from . import phrases
from .entries import Entry, Sentence, Tally, shared, without_lead_in, words_of
from .phrases import REMOVE, TODO, Closing

_CLOSERS = frozenset(
    words_of("finish complete sort handle take care deal manage around remove delete scratch scrap")
    + words_of("forget never mind cross tick check strike knock go ahead glad work personal got")
)
"""Words of a closing sentence that do not say what it closes."""
_HANDING_OVER = frozenset(words_of("send submit return email file pay sign print"))
"""To finish a thing is not yet to do one of these with it."""


def follow(sentences: Iterable[Sentence]) -> Tally:
    lists = _Lists()
    for sentence in sentences:
        lists.hear(sentence)
    return lists.tally


class _Lists:
    def __init__(self) -> None:
        self.tally = Tally()
        self._open: dict[Entry, tuple[str, set[str]]] = {}
        """With what is to be done, and to what."""
        self._last = ""
        """What "the list" means."""
        self._listed = self._closed = ""
        """The last episodes that wrote to a list as such, and that closed an item."""

    def hear(self, said: Sentence) -> None:
        text = without_lead_in(said.text)
        if phrases.is_idle(text):
            return
        is_listing = bool(self._listed) and self._listed in (said.episode, said.follows)
        if everything := phrases.everything(text):
            name, kept = everything[0] or self._last, set(words_of(everything[1]))
            for entry in [e for e in self._open if e.list_name == name]:
                if not shared(entry.words, kept):
                    self._close(entry, said)
        elif put := phrases.opening(said, has_list=bool(self._listed), is_listing=is_listing):
            self._hear_closings(said, put.before)
            self._put(said, put)
        elif not self._hear_closings(said, text) and (put := phrases.bare(said, is_listing)):
            self._put(said, put)

    def _put(self, said: Sentence, put: phrases.Put) -> None:
        self._last = name = put.list_name or self._last or TODO
        self._listed = said.episode if put.is_listed else self._listed
        for text in phrases.items(put, name):
            if not (words := frozenset(words_of(text))) - _CLOSERS:
                continue
            entry = next((e for e in self._open if _is_same(e, name, words, said)), None)
            if entry is None:
                entry = Entry(text, words, said, [], name)
                self.tally.entries.append(entry)
            entry.text, entry.words, entry.said, entry.doubt = text, words, said, None
            entry.sources.append(said.episode)
            self._open[entry] = phrases.gist(text) if name == TODO else ("buy", set(words))

    def _hear_closings(self, said: Sentence, text: str) -> bool:
        """Whether the text speaks of closing."""
        if phrases.confirms(said):
            return self._settle(said, Closing("done", set(words_of(said.asked)), set()), "")
        named, clauses = phrases.closings(text)
        matched = [self._settle(said, clause, named) for clause in clauses]
        is_closing = any(c.verb == REMOVE or phrases.FINISHED.search(c.verb) for c in clauses)
        if (
            is_closing
            and not any(matched)
            and said.acts.done >= 0.5
            and self._closed != said.episode
        ):
            self.tally.unmatched.append(said)
        return is_closing or any(matched)

    def _settle(self, said: Sentence, clause: Closing, named: str) -> bool:
        """Closes or doubts the item that the clause names best. Whether there is one."""
        if not clause.words - _CLOSERS and not set(words_of(said.text)) - _CLOSERS:
            # A bare "never mind" is about what was just said, and "done" about what was asked.
            last = [e for e in self._open if e.said.episode == said.follows]
            meant = last[0].words if len(last) == 1 and clause.verb == REMOVE else None
            clause = clause._replace(words=set(meant or words_of(said.asked)))
        fits = {
            entry: fit
            for entry, gist in self._open.items()
            if named in ("", entry.list_name) and (fit := _fit(entry, gist, clause, said, named))
        }
        best = max(fits.values(), default=None)
        chosen = [entry for entry, fit in fits.items() if fit == best]
        for entry in chosen:
            if fits[entry][0] and len({e.words for e in chosen}) == 1:
                self._close(entry, said)
            elif entry.said.episode != said.episode:
                entry.doubt = said
                entry.sources.append(said.episode)
        return bool(chosen)

    def _close(self, entry: Entry, said: Sentence) -> None:
        entry.is_open, self._closed = False, said.episode
        entry.sources.append(said.episode)
        del self._open[entry]


def _fit(
    entry: Entry, gist: tuple[str, set[str]], clause: Closing, said: Sentence, named: str
) -> tuple[bool, float, bool] | None:
    """If the clause may close the item: whether surely, how alike they are, and whose it is."""
    action, things = gist
    common = shared(entry.words, clause.words)
    if not (common - {action} or things <= common):
        return None
    others = clause.words - common - _CLOSERS - clause.did
    is_named = things <= common or not others
    if clause.verb == REMOVE:
        is_done = bool(named) or len(others) < len(common)
    elif phrases.FINISHED.search(clause.verb):
        is_done = clause.verb != "finished" or action not in _HANDING_OVER - common
    else:
        is_done = action in clause.did or bool(clause.did & common and common >= entry.words)
    is_own = entry.said.speaker == said.speaker
    is_likely = said.acts.done + said.acts.change >= 0.4
    if is_named and (is_done or is_likely or action in common):
        is_sure = is_done and clause.is_plain and (is_own or entry.list_name != TODO)
    elif is_done and is_likely and len(others) < len(common) - (action in clause.did):
        is_sure = False
    else:
        return None
    return is_sure, len(common) / len(entry.words | clause.words), is_own


def _is_same(entry: Entry, name: str, words: frozenset[str], said: Sentence) -> bool:
    if entry.list_name != name or (name == TODO and entry.said.speaker != said.speaker):
        return False
    fewer, more = sorted((words, entry.words), key=len)
    return fewer == more or (name == TODO and len(fewer) > 1 and fewer < more)
