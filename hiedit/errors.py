"""What can go wrong, each kind with the exit code that reports it."""


class HieditError(Exception):
    """A failure that the user can act on. Its text is one line."""

    exit_code = 1


class UsageError(HieditError):
    """The request makes no sense: an unknown name, a strength out of range."""

    exit_code = 2


class InputError(HieditError):
    """An input is missing, damaged, too large or no still photo."""

    exit_code = 3


class NoFaceError(HieditError):
    """The photo has no face that can be edited."""

    exit_code = 4


class ModelError(HieditError):
    """A model is missing or damaged, or its runtime cannot start."""

    exit_code = 5


class OutputError(HieditError):
    """The result cannot be written."""

    exit_code = 6


def first_line(error: Exception) -> str:
    """Of a library's error, which may run to many."""
    return str(error).strip().partition("\n")[0]
