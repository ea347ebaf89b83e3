"""How a decision tree chooses a split."""


def entropy(labels):
    """−Σ p · log₂ p, over the share p of each distinct label. `labels` is a non-empty list.

    >>> round(entropy(["a", "a", "b", "c"]), 3)
    1.5
    """
    raise NotImplementedError


def information_gain(labels, groups):
    """The entropy of `labels`, less the mean entropy of the groups, weighted by their sizes.

    Row i has the label labels[i], and falls in the group groups[i].

    >>> round(information_gain(["a", "a", "b", "b"], [0, 0, 0, 1]), 3)
    0.311
    """
    raise NotImplementedError
