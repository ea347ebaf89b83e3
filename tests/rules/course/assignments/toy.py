from .tools import largest  # noqa: F401


def order(items):
    """Put `items` in rising order."""
    raise NotImplementedError


def top(items):
    """The largest item."""
    raise NotImplementedError


def signs(items):
    """For each item, whether it is above 0."""
    raise NotImplementedError


def gap(a, b):
    """The Euclidean distance.

    >>> gap([0, 3], [4, 0])
    5.0
    """
    raise NotImplementedError


def pull(X, r):
    """The dot product of `r` with each column of `X`."""
    raise NotImplementedError


def huge(n):
    """Ten million, plus n to the power of 20."""
    raise NotImplementedError
