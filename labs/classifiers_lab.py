"""Run this lab with `python labs/classifiers_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: the whole pipeline, on real data
#
# The first cell loads a table, and says what it holds. To use one of your own, set `FILE` to the
# path of a CSV file, and `LABEL` to the name of the column to predict.
#
# The rows are split and scaled. Only the training rows set the scale.

# %%
FILE = None
LABEL = None
SEED = 0

import sklearn.metrics
from assignments.classifiers import KNNClassifier, TunedLogisticClassifier
from assignments.imbalance import (
    apply_threshold,
    balanced_class_weights,
    fit_weighted_logistic,
    weighted_nll,
)
from assignments.logistic import add_bias, gradient_descent, nll, nll_gradient, predict_proba
from assignments.metrics import accuracy, f1_score, precision, recall
from assignments.selection import column_stats, split_indices, standardize
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab_tools import draw_bars, draw_curves, panels, watch_loss
from table_reader import require_both_classes, two_class_table

X, y, names = two_class_table(FILE, LABEL)
parts = split_indices(len(X), len(X) // 5, len(X) // 5, SEED)
raw_train, raw_val, raw_test = ([X[i] for i in part] for part in parts)
y_train, y_val, y_test = ([y[i] for i in part] for part in parts)
require_both_classes(training=y_train, validation=y_val, test=y_test)
means, stds = column_stats(raw_train)
train, val, test = (standardize(rows, means, stds) for rows in (raw_train, raw_val, raw_test))
print(f"{len(train)} rows to train on, {len(val)} to choose with and {len(test)} to test on.")
print(f"The positive class is {names[1]!r}, which is {sum(y) / len(y):.0%} of the rows.")


def chances(w, rows):
    return [predict_proba(w, x) for x in add_bias(rows)]


# %% [markdown]
# ### 1. Why scale?
#
# Your descent takes 30 steps on the raw columns, and 30 on the standardised ones.
#
# **Predict.** Will the loss fall both times?

# %%
rate = 0.003  # try 0.0000001, 0.00001, 0.0001, 0.001, 0.01, 0.1


def losses_on(rows):
    w = [0.0] * len(rows[0])
    losses = [nll(w, rows, y_train)]
    for _ in range(30):
        w = gradient_descent(lambda w: nll_gradient(w, rows, y_train), list(w), rate, 1)
        losses.append(nll(w, rows, y_train))
    return losses


curves = {"raw": losses_on(add_bias(raw_train)), "standardised": losses_on(add_bias(train))}
for name, losses in curves.items():
    watch_loss(name, losses)
draw_curves(panels(1, f"Descent at rate {rate}"), range(31), curves, ("step", "loss"), yscale="log")

# %% [markdown]
# <details><summary>What to see</summary>
#
# Not if a raw column runs into the hundreds. A rate that suits small columns then overshoots at
# every step. Always look at the loss before you trust a fit.
#
# </details>
#
# ### 2. Choose the class weights and the threshold
#
# Every choice is made on the validation rows.
#
# **Predict.** When the positive class weighs more, does its best threshold move up or down?

# %%
heavy = 8  # try 2, 4, 16

weightings = {
    "equal": [1.0, 1.0],
    "balanced": balanced_class_weights(y_train),
    f"1 to {heavy}": [1.0, float(heavy)],
}
rows, weights = add_bias(train), {}
for name, each in weightings.items():
    w = weights[name] = fit_weighted_logistic(rows, y_train, each)
    watch_loss(name, [weighted_nll(v, rows, y_train, each) for v in ([0.0] * len(w), w)])
cuts = [percent / 100 for percent in range(5, 100, 5)]
f1_of = {
    name: [f1_score(y_val, apply_threshold(chances(w, val), cut)) for cut in cuts]
    for name, w in weights.items()
}
weighting = max(f1_of, key=lambda name: max(f1_of[name]))
cut = cuts[f1_of[weighting].index(max(f1_of[weighting]))]
panel = panels(1, f"Chosen: {weighting} weights, and a threshold of {cut}")
draw_curves(panel, cuts, f1_of, ("threshold on the probability", "validation F1"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# Up, as a rule. The weight raises every probability, so it does much the same as a lower threshold.
#
# </details>
#
# ### 3. Choose k
#
# **Predict.** Will k = 1 be the best on the validation rows?

# %%
ks = [1, 3, 5, 9, 15, 25, 45]  # add your own

if too_large := [k for k in ks if k > len(train)]:
    print(f"There are only {len(train)} rows to vote, so these are left out: {too_large}")
voters = {k: KNNClassifier(k).fit(raw_train, y_train) for k in sorted(ks) if k <= len(train)}
f1_at = {k: f1_score(y_val, list(voter.predict(raw_val))) for k, voter in voters.items()}
k = max(f1_at, key=f1_at.get)
curves = {"kNN": list(f1_at.values())}
draw_curves(
    panels(1, f"Chosen: k = {k}"), list(f1_at), curves, ("k", "validation F1"), xscale="log"
)

# %% [markdown]
# <details><summary>What to see</summary>
#
# Seldom. But see how little the best few differ: one or two rows can decide between them.
#
# </details>
#
# ### 4. Use the test rows, once
#
# **Predict.** Will the test F1 be above or below the best that you saw on the validation rows?

# %%
tuned = TunedLogisticClassifier("f1").fit(train, y_train, val, y_val)
yours = {
    "tuned logistic": list(tuned.predict(test)),
    "weighted logistic": apply_threshold(chances(weights[weighting], test), cut),
    "kNN": list(voters[k].predict(raw_test)),
}
metrics = {"accuracy": accuracy, "precision": precision, "recall": recall, "F1": f1_score}
figures = {
    name: [metric(y_test, said) for metric in metrics.values()]
    for name, said in {**yours, "always 0": [0] * len(test)}.items()
}
panel = panels(1, "On the test rows")
draw_bars(panel, list(metrics), figures, ("metric", "value"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# On average it is below: in choosing the best on the validation rows, you also chose its luck. But
# with so few test rows, one split can go either way.
#
# </details>
#
# ### 5. Compare with scikit-learn
#
# scikit-learn gets the same rows and the same choices, and does the rest with its own code.
#
# **Predict.** Which of your three models will it match exactly?


# %%
def fitted(model):
    return make_pipeline(StandardScaler(), model).fit(raw_train, y_train)


no_penalty = {"C": 1e6, "max_iter": 10_000}
plain = fitted(LogisticRegression(**no_penalty))
on_val = plain.decision_function(raw_val)
tau = max(on_val, key=lambda tau: sklearn.metrics.f1_score(y_val, on_val >= tau))
class_weight = dict(enumerate(weightings[weighting]))
weighted = fitted(LogisticRegression(class_weight=class_weight, **no_penalty))
theirs = {
    "tuned logistic": plain.decision_function(raw_test) >= tau,
    "weighted logistic": weighted.predict_proba(raw_test)[:, 1] >= cut,
    "kNN": fitted(KNeighborsClassifier(k)).predict(raw_test),
}
f1 = {
    "your code": [f1_score(y_test, yours[name]) for name in yours],
    "scikit-learn": [sklearn.metrics.f1_score(y_test, theirs[name]) for name in yours],
}
for name, own, other in zip(yours, *f1.values(), strict=True):
    print(f"{name:17}  test F1 {own:.3f}, and {other:.3f} with scikit-learn")
draw_bars(panels(1, "F1 on the test rows"), list(yours), f1, ("model", "F1"), "{:.3f}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# kNN, unless there are ties. The logistic figures can differ by a few rows, because your fit stops
# after a fixed number of steps. If they are far apart, see whether your learning rate shrinks as
# the number of rows grows.
#
# </details>
#
# **Try this.** Change `SEED` in the first cell. Do the three models differ by more than one model
# does from seed to seed?
