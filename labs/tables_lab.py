"""Run this lab with `python labs/tables_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: your own pipeline, on a real table
#
# With no file named, the table is the Palmer penguins. To use your own, give the path of a CSV file
# and the column to predict, as FILE and LABEL or with `--csv` and `--label`.

# %%
FILE = None  # such as "my table.csv"
LABEL = None  # such as "species"; with a file, None means its last column

from collections import Counter
from random import Random

from assignments.logistic import add_bias, gradient_descent, nll, nll_gradient
from assignments.selection import column_stats, k_fold, standardize
from assignments.tables import (
    TableClassifier,
    fit_penalized,
    macro_f1,
    penalized_nll,
    stratified_folds,
)

from lab_tools import blobs, draw_bars, draw_boundaries, draw_curves, draw_folds, panels, watch_loss
from table_reader import load_table

table = load_table(FILE, LABEL)
rows, labels = table.rows, table.labels
table.describe()
print("The first row:", rows[0])

# %% [markdown]
# ### 1. Folds
#
# Each fold is tested on once, by a model that has learnt from the others.
#
# **Predict.** If the file is sorted by its label, what does a run of neighbouring rows hold?

# %%
n_folds = 5  # try 2, 3, 4

n = len(rows)
ways = {
    "runs of rows": [range(f * n // n_folds, (f + 1) * n // n_folds) for f in range(n_folds)],
    "your k_fold": k_fold(n, n_folds),
    "your stratified_folds": stratified_folds(labels, n_folds, 0),
}
for panel, (way, parts) in zip(panels(3, "The classes in each fold", sharey=True), ways.items()):
    draw_folds(panel, parts, labels, way)
    if lopsided := sum({labels[i] for i in part} != set(labels) for part in parts):
        print(f"{way}: {lopsided} of {n_folds} folds LACK A CLASS, so their scores would mislead.")
    else:
        print(f"{way}: every fold has every class.")

# %% [markdown]
# <details><summary>What to see</summary>
#
# On sorted rows, a run holds one or two classes, and takes most of their rows away from training.
# Stratified folds each mirror the whole, in any order of rows. The rest of this lab uses them.
#
# </details>
#
# ### 2. Raw columns
#
# For two steps, take 40 made-up birds with a bill length in millimetres and a mass in grams.
#
# **Predict.** The rate 1 / n served every fit in the course. Will it serve on these columns?

# %%
steps = 30  # try 5, 100, 300

points, y = blobs(centres=[[-1, -1], [1, 1]], sizes=[20, 20], spread=0.6)
raw = [[44 + 4 * a, 4200 + 600 * b] for a, b in points]
scaled = standardize(raw, *column_stats(raw))
views = {"raw": add_bias(raw), "standardised": add_bias(scaled)}
for panel, (view, X) in zip(panels(2, "The same descent on the same birds"), views.items()):
    path = [[0.0, 0.0, 0.0]]
    for _ in range(steps):
        path.append(gradient_descent(lambda w, X=X: nll_gradient(w, X, y), path[-1], 1 / len(X), 1))
    losses = [nll(w, X, y) for w in path]
    watch_loss(view, losses)
    draw_curves(panel, range(steps + 1), {view: losses}, ("step", "loss"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# On raw columns the loss leaps into the millions. The fit still returns weights, and they are
# worthless. Standardise first, and compare a fit's loss with the loss at zeros.
#
# </details>
#
# ### 3. The penalty
#
# A line separates these birds, so without a penalty their weights would grow for ever.
#
# **Predict.** As the penalty grows, which changes more: the boundary, or the size of the weights?

# %%
penalty = 1.0  # try 0.1, 0.3, 3, 10, 30, 100

left, right = panels(2, f"A penalty of {penalty}")
X = add_bias(scaled)
w = fit_penalized(X, y, penalty)
watch_loss("penalised", [penalized_nll(each, X, y, penalty) for each in ([0.0, 0.0, 0.0], w)])
draw_boundaries(left, [w], scaled, y, axes=("bill length, standardised", "mass, standardised"))
draw_bars(right, ["bill length", "mass", "bias"], {"weight": w}, ("column", "weight"), ylim=(-1, 5))

# %% [markdown]
# <details><summary>What to see</summary>
#
# The boundary hardly moves, while the weights shrink. The model gives much the same labels, and is
# less sure of them.
#
# </details>
#
# ### 4. Your classifier
#
# Back to the table. Every row gets its label from a model that has not seen it. The baseline always
# answers with the commonest class.
#
# **Predict.** Which will do better alone: the columns of numbers, or those of text?

# %%
seed = 0  # try 1, 2, 3, 4

folds = stratified_folds(labels, 5, seed)
order = Random(seed).sample(range(n), n)  # on sorted rows, every tie would go to one class
splits = [([i for i in order if i not in fold], list(fold)) for fold in folds]


def score_with(columns):
    cut, said = [{name: row[name] for name in columns} for row in rows], {}
    for train, test in splits:
        model = TableClassifier().fit([cut[i] for i in train], [labels[i] for i in train])
        said.update(zip(test, model.predict([cut[i] for i in test])))
    return macro_f1(labels, [said[i] for i in range(n)])


[(commonest, _)] = Counter(labels).most_common(1)
scores = {"baseline": macro_f1(labels, [commonest] * n)}
if table.numeric and table.textual:
    scores |= {"numbers alone": score_with(table.numeric), "text alone": score_with(table.textual)}
scores["your TableClassifier"] = yours = score_with(rows[0])
for name, score in scores.items():
    print(f"{name:22} macro F1 {score:.3f}")
panel = panels(1, "On rows that the model has not seen")
draw_bars(panel, list(scores), {"macro F1": scores.values()}, ("model", "macro F1"), "{:.3f}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# For penguins the measurements do nearly everything. On a table of your own, a score close to the
# baseline says that the columns tell little, and a perfect one that some column may give the label
# away.
#
# </details>
#
# ### 5. Beside scikit-learn
#
# scikit-learn gets the same folds, and fills, encodes, scales and scores with its own code.
#
# **Predict.** Will a library that thousands have worked on beat what you wrote?

# %%
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

models = {"kNN": KNeighborsClassifier(5), "softmax": LogisticRegression(max_iter=10_000)}
scores = {"baseline": scores["baseline"], "your TableClassifier": yours}
for name, model in models.items():
    pipeline = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), model)
    said = cross_val_predict(pipeline, table.for_scikit_learn(), labels, cv=splits)
    scores[f"scikit-learn {name}"] = f1_score(labels, said, average="macro")
for name, score in scores.items():
    print(f"{name:22} macro F1 {score:.3f}")
panel = panels(1, "Your pipeline and scikit-learn's")
names = [name.replace(" ", "\n") for name in scores]
draw_bars(panel, names, {"macro F1": scores.values()}, ("model", "macro F1"), "{:.3f}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# Your score should be within about 0.03 of the model of your own kind. Most of what a library adds
# is speed. Where its two models are far apart, the table suits one kind, so try that one.
#
# </details>
#
# **Try this.** Run the lab on a table that you care about. Change the seed before you believe that
# one model is better than another.
