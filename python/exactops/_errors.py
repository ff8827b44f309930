class Error(ValueError):
    """A refused call. Nothing has been written."""

    __module__ = "exactops"


class NotATensor(Error, TypeError):
    """An argument that has no dtype, such as a Python float or a list."""
