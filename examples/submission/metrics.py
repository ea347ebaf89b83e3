"""A model-written sample submission: two mistakes, and one exercise still to do."""


def confusion_matrix(y_true, y_pred):
    pairs = list(zip(y_true, y_pred))
    return [[pairs.count((actual, predicted)) for predicted in (1, 0)] for actual in (1, 0)]


def accuracy(y_true, y_pred):
    (tp, _), (_, tn) = confusion_matrix(y_true, y_pred)
    return (tp + tn) / len(y_true)


def error_rate(y_true, y_pred):
    raise NotImplementedError


def sensitivity(y_true, y_pred):
    (tp, fn), _ = confusion_matrix(y_true, y_pred)
    return tp / (tp + fn) if tp + fn else 0.0


def specificity(y_true, y_pred):
    _, (fp, tn) = confusion_matrix(y_true, y_pred)
    return tn / (tn + fp)


def precision(y_true, y_pred):
    (tp, fn), _ = confusion_matrix(y_true, y_pred)
    return tp / (tp + fn) if tp + fn else 0.0


def recall(y_true, y_pred):
    return sensitivity(y_true, y_pred)


def f1_score(y_true, y_pred):
    p, r = precision(y_true, y_pred), recall(y_true, y_pred)
    return 2 * p * r / (p + r) if p + r else 0.0
