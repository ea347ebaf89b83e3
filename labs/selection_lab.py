"""Run this lab with `python labs/selection_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: raw against scaled columns
#
# In this made-up data only the card balance predicts a default. The income is noise, but its
# numbers are far larger. Your cross-validation measures what that does to kNN.

# %%
import math
import random

from assignments.knn import knn_classify
from assignments.selection import choose_k, column_stats, cross_val_accuracy, k_fold, standardize

from lab_tools import COLOURS, draw_regions, panels

chance = random.Random(0)
y = [chance.randrange(2) for _ in range(120)]
X = [[chance.gauss(800 + 600 * label, 220), chance.gauss(60_000, 18_000)] for label in y]
means, stds = column_stats(X)
views = {"raw": lambda rows: rows, "standardised": lambda rows: standardize(rows, means, stds)}
ks, folds = [1, 3, 5, 9, 15, 25, 41], k_fold(len(X), 5)

*maps, curves = panels(3, "The same rows, and the same classifier")
for panel, colour, (name, view) in zip(maps, COLOURS[2:], views.items()):
    rows = view(X)
    accuracies = [cross_val_accuracy(rows, y, k, folds, math.dist) for k in ks]
    k = int(choose_k(rows, y, ks, folds, math.dist))
    print(f"{name:12}  best k = {k:2}, with a cross-validated accuracy of {max(accuracies):.2f}")
    curves.plot(ks, accuracies, "o-", color=colour, label=name)

    def classify(point, rows=rows, view=view, k=k):
        return knn_classify(rows, y, view([point])[0], k, math.dist)

    draw_regions(panel, classify, X, y, ["repaid", "defaulted"])
    panel.set(title=f"{name}, k = {k}", xlabel="balance", ylabel="income")
maps[0].legend(fontsize=8)
curves.set(xlabel="k", ylabel="cross-validated accuracy", ylim=(0.4, 1))
curves.legend()

# %% [markdown]
# On raw columns the regions are stripes of income, and no k repairs that.
#
# **Try this.** Count the income in thousands. Which of the two curves changes?
