"""A model-written right solution, in a beginner's plain loops."""


def ratio(top, bottom):
    if bottom == 0:
        return 0.0
    return top / bottom


def confusion_matrix(y_true, y_pred):
    tp = fn = fp = tn = 0
    for i in range(len(y_true)):
        if y_true[i] == 1 and y_pred[i] == 1:
            tp += 1
        elif y_true[i] == 1:
            fn += 1
        elif y_pred[i] == 1:
            fp += 1
        else:
            tn += 1
    return [[tp, fn], [fp, tn]]


def accuracy(y_true, y_pred):
    matrix = confusion_matrix(y_true, y_pred)
    return (matrix[0][0] + matrix[1][1]) / len(y_true)


def error_rate(y_true, y_pred):
    return 1 - accuracy(y_true, y_pred)


def sensitivity(y_true, y_pred):
    tp, fn = confusion_matrix(y_true, y_pred)[0]
    return ratio(tp, tp + fn)


def specificity(y_true, y_pred):
    fp, tn = confusion_matrix(y_true, y_pred)[1]
    return ratio(tn, tn + fp)


def precision(y_true, y_pred):
    matrix = confusion_matrix(y_true, y_pred)
    tp = matrix[0][0]
    fp = matrix[1][0]
    return ratio(tp, tp + fp)


def recall(y_true, y_pred):
    return sensitivity(y_true, y_pred)


def f1_score(y_true, y_pred):
    p = precision(y_true, y_pred)
    r = recall(y_true, y_pred)
    return ratio(2 * p * r, p + r)
