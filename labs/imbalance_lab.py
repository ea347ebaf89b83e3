"""Run this lab with `python labs/imbalance_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: choose a threshold
#
# A model has scored 400 customers, of whom 40 defaulted. You decide where to draw the line.

# %%
from assignments.imbalance import best_threshold, roc_auc, roc_curve, threshold_at_specificity

from lab_tools import blobs, draw_roc, draw_scores, panels

names = ["repaid", "defaulted"]


def customers(gap=2.1, defaults=40):
    """Their scores and labels. On average, one who defaults scores `gap` higher."""
    rows, y = blobs(centres=[[-3.0], [gap - 3]], sizes=[360, defaults], spread=1.3, seed=1)
    return [row[0] for row in rows], y


def show(title, scores, y, thresholds):
    """Draw each threshold among the scores, and as its point on your ROC curve."""
    curve, points = roc_curve(y, scores), {}
    for name, tau in thresholds.items():
        # The curve has one point for each distinct score that the threshold has passed.
        alarms, found = points[name] = curve[len({score for score in scores if score >= tau})]
        print(f"{name}: finds {found:.0%} of the defaults, and alarms {alarms:.0%} of the others.")
    left, right = panels(2, title, height=3.8)
    draw_scores(left, scores, y, names, thresholds)
    draw_roc(right, curve, points)


# %% [markdown]
# ### 1. Move the threshold
#
# **Predict.** Lower the threshold from 0 to -2. Which way does its point move along the curve?

# %%
tau = 0  # try -6, -5, -4, -3, -2.5, -2, -1.5, -1, -0.5, 1, 2

scores, y = customers()
show("Each threshold is one point of the ROC curve", scores, y, {f"tau = {tau}": tau})

# %% [markdown]
# <details><summary>What to see</summary>
#
# Up and to the right. It finds more defaults, and pays with more false alarms.
#
# </details>
#
# ### 2. Change the model
#
# A better model pulls the two classes' scores further apart.
#
# **Predict.** What is the AUC at a gap of 0? And at a gap of -2?

# %%
gap = 2.1  # try -2, -1, 0, 0.5, 1, 3, 4

scores, y = customers(gap)
show(f"A gap of {gap} gives an AUC of {roc_auc(y, scores):.3f}", scores, y, {})

# %% [markdown]
# <details><summary>What to see</summary>
#
# On average 0.5, which is guessing. With only 40 defaults, luck moves it, here to 0.39. At -2 it is
# below 0.1: the model ranks well, but backwards.
#
# </details>
#
# ### 3. Let a metric choose
#
# **Predict.** Which finds more defaults, the threshold with the best accuracy or that with the best
# F1?

# %%
defaults = 40  # try 10, 20, 100, 200, 360
least_specificity = 0.7  # try 0.5, 0.8, 0.9, 0.95

scores, y = customers(defaults=defaults)
chosen = {
    "best accuracy": best_threshold(y, scores, scores, "accuracy"),
    "best F1": best_threshold(y, scores, scores, "f1"),
    "enough specificity": threshold_at_specificity(y, scores, scores, least_specificity),
}
show("Three ways to choose", scores, y, chosen)

# %% [markdown]
# <details><summary>What to see</summary>
#
# That with the best F1. Accuracy is mostly about the 360 who repaid, so its threshold misses most
# of the defaults.
#
# </details>
#
# **Try this.** Make the two classes equally large. Which moves more, the curve or the thresholds?
