"""The error that a user can put right, and the wording shared by its messages."""

import difflib
from collections.abc import Collection, Iterable


class InputError(Exception):
    """A mistake in what the user gave. The command line prints it without a traceback."""


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Name the choice that `word` was probably meant to be, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(str(word).casefold(), by_folded, n=1)
    if close:
        return f"did you mean '{by_folded[close[0]]}'?"
    return f"choose from {', '.join(by_folded.values())}"


def reject_typos(given: Collection[str], known: Collection[str]) -> None:
    """Files carry keys of other tools and of their authors, so only a near miss of an absent key is an error."""
    absent = [key for key in known if key not in given]
    for key in given:
        if key not in known and (close := difflib.get_close_matches(key, absent, n=1, cutoff=0.75)):
            raise InputError(f"unknown key '{key}'; did you mean '{close[0]}'?")
