"""What a command prints, and where. Tables wait to be imported, as `--json` does without them."""

import sys

from pydantic import BaseModel

from ... import results


def tell(message: str) -> None:
    """For what is not the result, so that the standard output stays fit for a pipe."""
    print(message, file=sys.stderr, flush=True)


def report(result: BaseModel, as_json: bool = False) -> None:
    if as_json:
        sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
    else:
        from .tables import show

        show(result)
    sys.stdout.flush()
    for notice in getattr(result, "notices", ()):
        tell(f"Note: {notice}")


def has_failures(result: BaseModel) -> bool:
    match result:
        case results.Verified():
            return not result.ok
        case results.Health():
            return result.status != "ok"
        case results.RecordsWritten():
            return bool(result.rejected)
        case results.FilesIngested():
            return any(file.outcome == "rejected" for file in result.files)
        case results.Synced():
            return any(source.failures for source in result.sources)
        case _:
            return False
