"""English, listed once: word classes, inflections, numbers, the calendar and sentence ends.

It imports only the standard library, so any module may use it without slowing the start.
"""
