"""The exceptions that a user can cause. This module imports nothing, so that every layer can raise them."""


class AkError(Exception):
    """What happened and where (`message`), and what to do about it (`hint`)."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "", code: str = "invalid-input") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.code = code


class UsageError(AkError):
    """The arguments are wrong, whatever the files say."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint, "invalid-arguments")


def nearest(word: str, known: list[str], otherwise: str = "") -> str:
    """A hint that names the known word closest to a mistyped one."""
    from difflib import get_close_matches

    close = get_close_matches(word[:200], known, 1)
    return f'Did you mean "{close[0]}"?' if close else otherwise
