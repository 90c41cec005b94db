"""`Memory`: the one way in, for Python callers and for every other door."""

from .documents import DocumentMethods
from .edits import EditMethods
from .keys import KeyMethods
from .messages import MessageMethods
from .reads import ReadMethods
from .recall import RecallMethods
from .records import RecordMethods
from .service import ServiceMethods
from .upkeep import UpkeepMethods


class Memory(
    EditMethods,
    MessageMethods,
    DocumentMethods,
    RecallMethods,
    ReadMethods,
    RecordMethods,
    KeyMethods,
    UpkeepMethods,
    ServiceMethods,
):
    """One namespace of a home. Threads may share it, and processes may share its home.

    Reads take two clocks. `as_of` is valid time: what was true then. `known_at` is record time,
    or a position in the log: what was believed then. Errors derive from `HithertoError`.
    """
