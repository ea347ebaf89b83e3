"""Run this lab with `python labs/classifiers_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: the whole pipeline, on real data
#
# The data is 569 breast tumours, each with ten measurements of its cells, from the Breast Cancer
# Wisconsin (Diagnostic) set of Wolberg, Street and Mangasarian. It comes with scikit-learn.
#
# To use a table of your own, give `load_table` the path of a CSV file. It needs a header, columns
# of numbers, and a last column that holds two classes.
#
# First, split the rows and scale them. Only the training rows set the scale.

# %%
from assignments.classifiers import KNNClassifier, TunedLogisticClassifier
from assignments.imbalance import apply_threshold, balanced_class_weights, fit_weighted_logistic
from assignments.logistic import add_bias, predict_proba
from assignments.metrics import accuracy, f1_score, precision, recall
from assignments.selection import column_stats, split_indices, standardize

from lab_tools import COLOURS, csv_argument, draw_bars, load_table, panels, require_both_classes

X, y, names = load_table(csv_argument())  # or load_table("my table.csv")
parts = split_indices(len(X), len(X) // 5, len(X) // 5, 0)
raw_train, raw_val, raw_test = ([X[i] for i in part] for part in parts)
y_train, y_val, y_test = ([y[i] for i in part] for part in parts)
require_both_classes(training=y_train, validation=y_val, test=y_test)
means, stds = column_stats(raw_train)
train, val, test = (standardize(rows, means, stds) for rows in (raw_train, raw_val, raw_test))
print(f"{len(train)} rows to train on, {len(val)} to choose with and {len(test)} to test on.")
print(f"The positive class is {names[1]!r}, which is {sum(y) / len(y):.0%} of the rows.")

# %% [markdown]
# Next, make every choice on the validation rows: the class weights, the threshold and k.

# %%
left, right = panels(2, "Choosing on the validation rows", sharey=True)
weightings = {
    "equal": [1.0, 1.0],
    "balanced": balanced_class_weights(y_train),
    "1 to 8": [1.0, 8.0],
}
cuts = [percent / 100 for percent in range(5, 100, 5)]
weights, f1_of = {}, {}
for colour, (name, class_weights) in zip(COLOURS[2:], weightings.items()):
    weights[name] = fit_weighted_logistic(add_bias(train), y_train, class_weights)
    chances = [predict_proba(weights[name], x) for x in add_bias(val)]
    f1_of |= {(name, cut): f1_score(y_val, apply_threshold(chances, cut)) for cut in cuts}
    left.plot(cuts, [f1_of[name, cut] for cut in cuts], color=colour, label=name)
weighting, cut = max(f1_of, key=f1_of.get)
left.plot(cut, f1_of[weighting, cut], "k*", markersize=12)
left.set(title="Logistic regression", xlabel="threshold on the probability", ylabel="F1")
left.legend(title="class weights", fontsize=8)

ks = [k for k in [1, 3, 5, 9, 15, 25, 45] if k <= len(train)]
voters = {k: KNNClassifier(k).fit(raw_train, y_train) for k in ks}
f1_at = {k: f1_score(y_val, list(voter.predict(raw_val))) for k, voter in voters.items()}
k = max(f1_at, key=f1_at.get)
right.plot(ks, list(f1_at.values()), "o-", color=COLOURS[0])
right.plot(k, f1_at[k], "k*", markersize=12)
right.set(title="kNN", xlabel="k")

tuned = TunedLogisticClassifier("f1").fit(train, y_train, val, y_val)
print(f"Chosen: {weighting} class weights, a threshold of {cut}, and k = {k}.")

# %% [markdown]
# Now use the test rows, once.

# %%
chances = [predict_proba(weights[weighting], x) for x in add_bias(test)]
yours = {
    "tuned logistic": list(tuned.predict(test)),
    "weighted logistic": apply_threshold(chances, cut),
    "kNN": list(voters[k].predict(raw_test)),
}
print(f"{'':18} accuracy precision    recall        F1")
for name, said in {"always 0": [0] * len(test), **yours}.items():
    figures = [metric(y_test, said) for metric in (accuracy, precision, recall, f1_score)]
    print(f"{name:17}", *(f"{figure:9.3f}" for figure in figures))

# %% [markdown]
# Last, scikit-learn gets the same rows and the same choices, and does the rest with its own code.

# %%
import sklearn.metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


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
for name, own, other in zip(yours, *f1.values()):
    print(f"{name:17}  test F1 {own:.3f}, and {other:.3f} with scikit-learn")
panel = panels(1, "F1 on the test rows")
draw_bars(panel, list(yours), f1, ("model", "F1"), "{:.3f}")
panel.set(ylim=(0, 1.25), yticks=[0, 0.5, 1])
panel.legend(ncols=2, loc="upper center")

# %% [markdown]
# The two kNN figures should be equal, unless there are ties. The logistic ones can differ by a few
# rows, because your fit stops after a fixed number of steps. If they are far apart, see whether
# your learning rate shrinks as the number of rows grows.
#
# **Try this.** Change the seed of the split. Do the three models differ by more than one model does
# from seed to seed?
