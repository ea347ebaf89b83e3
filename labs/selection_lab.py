"""Run this lab with `python labs/selection_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: raw against scaled columns
#
# In this made-up data only the card balance predicts a default. The income is noise, but its
# numbers are far larger.

# %%
import math
import random

from assignments.knn import knn_classify
from assignments.selection import choose_k, column_stats, cross_val_accuracy, k_fold, standardize

from lab_tools import COLOURS, draw_curves, draw_points, draw_regions, panels

names, axes = ["repaid", "defaulted"], ("balance", "income")
chance = random.Random(0)
y = [chance.randrange(2) for _ in range(120)]
X = [[chance.gauss(800 + 600 * label, 220), chance.gauss(60_000, 18_000)] for label in y]
draw_points(panels(1, "120 customers"), X, y, names, axes)

# %% [markdown]
# ### 1. Raw columns
#
# **Predict.** You would divide these classes with an upright line. Will kNN? Then count the income
# in larger units.

# %%
income_unit = 1  # try 10, 100, 1000
k = 9  # try 1, 3, 25

rows = [[balance, income / income_unit] for balance, income in X]
panel = panels(1, f"Income in units of {income_unit:,}, k = {k}")
draw_regions(panel, lambda x: knn_classify(rows, y, x, k, math.dist), rows, y, names, axes)

# %% [markdown]
# <details><summary>What to see</summary>
#
# No. The regions are stripes of income, whose differences swamp those of the balance. A mere change
# of unit changes the predictions.
#
# </details>
#
# ### 2. Standardised columns
#
# **Predict.** Does the unit of income still matter?

# %%
income_unit = 1  # try 10, 100, 1000
k = 9  # try 1, 3, 25

rows = [[balance, income / income_unit] for balance, income in X]
rows = standardize(rows, *column_stats(rows))
panel = panels(1, f"Income in units of {income_unit:,}, then standardised, k = {k}")
in_stds = ("balance, in stds", "income, in stds")
draw_regions(panel, lambda x: knn_classify(rows, y, x, k, math.dist), rows, y, names, in_stds)

# %% [markdown]
# <details><summary>What to see</summary>
#
# No. The unit divides both the values and their std, so it cancels.
#
# </details>
#
# ### 3. Cross-validate
#
# To keep this step short, it scales all the rows at once. In real work, only each fold's training
# rows set the scale.
#
# **Predict.** Can a good choice of k repair the raw columns?

# %%
n_folds = 5  # try 2, 3, 10, 20
ks = [1, 3, 5, 9, 15, 25, 41]  # add your own

ks, folds, curves = sorted(ks), k_fold(len(X), n_folds), {}
for name, rows in {"raw": X, "standardised": standardize(X, *column_stats(X))}.items():
    curves[name] = [cross_val_accuracy(rows, y, k, folds, math.dist) for k in ks]
    best = choose_k(rows, y, ks, folds, math.dist)
    print(f"{name}: the best k is {best:.0f}, with an accuracy of {max(curves[name]):.2f}.")
panel = panels(1, f"{n_folds}-fold cross-validation")
draw_curves(panel, ks, curves, ("k", "accuracy"), COLOURS[2:], xscale="log")

# %% [markdown]
# <details><summary>What to see</summary>
#
# No. At every k, the raw columns do far worse than the standardised ones.
#
# </details>
#
# **Try this.** Change the number of folds. Does the best k stay the same? How much should you trust
# it?
