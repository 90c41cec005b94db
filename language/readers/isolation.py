"""Reads a file in a process of its own, so that a parser in native code can end only that one."""

from collections.abc import Callable
from contextlib import closing

from ...runtime import children
from ...runtime.errors import HithertoError, InvalidInput, Unavailable
from .blocks import BadFile, Block, NeedsRecognition, ParsedFile, ParserStopped, iso_date

_MAX_BYTES = 4 << 30
_TIMEOUT_H = 12
"""A long recording or scan takes hours."""
_STOPPED = (-2, -9, -15)
"""By SIGINT, SIGKILL and SIGTERM."""
_ERRORS = (BadFile, InvalidInput, Unavailable, HithertoError, NeedsRecognition)


def in_child(read: Callable[[], ParsedFile], is_capped: bool) -> ParsedFile:
    try:
        with closing(children.Child(__name__)) as child:
            reply = child.ask((read, is_capped), _TIMEOUT_H * 3600)
    except TimeoutError as error:
        raise BadFile(f"it takes over {_TIMEOUT_H} hours. Split it") from error
    except Unavailable as error:
        raise ParserStopped(str(error)) from error
    if reply.get("status") in _STOPPED:
        raise ParserStopped("The process that read the file was stopped. Try again.")
    if "kind" in reply:
        raise _ERRORS[reply["kind"]](reply["error"])
    if "error" in reply:
        raise BadFile(f"its parser failed, as {reply['error'].removesuffix('.')}")
    blocks = [Block(*each)._replace(at=iso_date(at)) for each, at in reply["blocks"]]
    return ParsedFile(blocks, reply["title"], iso_date(reply["at"]), tuple(reply["notices"]))


def _answer(job: tuple[Callable[[], ParsedFile], bool]) -> children.Reply:
    read, is_capped = job
    if is_capped:
        children.cap_memory(_MAX_BYTES)
    try:
        found = read()
    except _ERRORS as error:
        kind = next(each for each in type(error).mro() if each in _ERRORS)
        return {"error": str(error), "kind": _ERRORS.index(kind)}
    blocks = [(each._replace(at=None), str(each.at)) for each in found.blocks]
    return found._asdict() | {"blocks": blocks, "at": str(found.at)}


if __name__ == "__main__":
    children.serve(_answer)
