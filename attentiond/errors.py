"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class AttentiondError(Exception):
    """Bad input or a missing resource. The message is one line that names the cause."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest of the choices, or else all of them."""
    known = sorted(choices)
    nearest = get_close_matches(word.lower(), known, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(known)}"
