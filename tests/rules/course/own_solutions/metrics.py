def confusion_matrix(y_true, y_pred):
    pairs = list(zip(y_true, y_pred))
    return [[pairs.count((actual, said)) for said in (0, 1)] for actual in (0, 1)]
