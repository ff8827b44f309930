class Error(ValueError):
    """A refused call. Nothing has been written."""

    __module__ = "exactops"


class NotATensor(Error, TypeError):
    """An argument that has no dtype, such as a Python float or a list."""


class Unsupported(Exception):
    """Raised by a kernel to decline a case. The message is the reason, by which cases are counted."""

    __module__ = "exactops"
