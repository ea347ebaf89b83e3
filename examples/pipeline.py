"""The lecture's whole pipeline on made-up card defaults: split, fit, tune, then test once.

Run it with `python examples/pipeline.py`.
"""

from reference import KNNClassifier, LogisticRegression
from reference.datasets import credit_default
from reference.imbalance import roc_auc
from reference.metrics import confusion, f1_score
from reference.splits import split
from reference.tuning import tune


def main() -> None:
    X, y = credit_default(5000)
    train, (X_val, y_val), (X_test, y_test) = split(X, y, val=0.2, test=0.2, seed=0)
    print(f"1. Split {len(y)} card holders, of whom {sum(y) / len(y):.1%} default")
    print(f"{len(train[1])} to train on, {len(y_val)} to validate on, {len(y_test)} to test on")

    print("\n2. Fit on the training rows")
    plain = LogisticRegression().fit(*train)
    print(plain.summary(["balance", "income"]))

    print("\n3. Tune on the validation rows")
    for_f1 = tune(plain, *train, X_val, y_val, metric="f1")
    screen = tune(plain, *train, X_val, y_val, metric="recall", at_least={"specificity": 0.8})
    knn = max(
        (KNNClassifier(k).fit(*train) for k in (1, 3, 5, 9, 15, 25)),
        key=lambda model: f1_score(y_val, model.predict(X_val)),
    )
    for goal, model in [("best F1", for_f1), ("best recall at specificity 0.8", screen)]:
        print(f"{goal}: class_weight {model.class_weight}, threshold {model.threshold:.2f}")
    print(f"best F1 for kNN: k = {knn.k}")

    print("\n4. Report on the test rows")
    predictions = {
        "always 0": [0] * len(y_test),
        "logistic, untuned": plain.predict(X_test),
        "logistic, for F1": for_f1.predict(X_test),
        "logistic, for recall": screen.predict(X_test),
        "kNN, for F1": knn.predict(X_test),
    }
    metrics = ["accuracy", "specificity", "recall", "precision", "f1"]
    print(" " * 20, *(f"{metric:>11}" for metric in metrics))
    for name, predicted in predictions.items():
        counts = confusion(y_test, predicted)
        print(f"{name:20}", *(f"{getattr(counts, metric)():11.3f}" for metric in metrics))
    print(f"\nlogistic, for F1: AUC {roc_auc(y_test, for_f1.decision_function(X_test)):.3f}")
    print(confusion(y_test, predictions["logistic, for F1"]))


if __name__ == "__main__":
    main()
