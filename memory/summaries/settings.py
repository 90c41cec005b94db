"""How quickly memories fade in rank."""

from ...events.claims import Frozen


class FadingSettings(Frozen):
    pass
