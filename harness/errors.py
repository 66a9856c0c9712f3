"""The error for anything that the user can put right."""


class InputError(ValueError):
    """Says where, what, and how to go on. The command line prints it without a traceback."""


def counted(number: int, noun: str) -> str:
    """Such as "1 item" or "2,000 items"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: object) -> str:
    """A user's value in a message: visibly delimited, and cut if it is long."""
    text = str(text)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
