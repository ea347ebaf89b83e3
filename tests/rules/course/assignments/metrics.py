def confusion_matrix(y_true, y_pred):
    """The four counts, as [[TN, FP], [FN, TP]].

    >>> confusion_matrix([1, 0, 0], [1, 1, 1])
    [[0, 2], [0, 1]]
    """
    raise NotImplementedError
