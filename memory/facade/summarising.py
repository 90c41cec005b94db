"""The methods of `Memory` that profile, count and build context."""

from .handle import Handle


class Summarising(Handle):
    pass
