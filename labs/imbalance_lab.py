"""Run this lab with `python labs/imbalance_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: choose a threshold
#
# A model has scored 400 customers, of whom 40 defaulted. Your functions draw every threshold at
# once, and then choose three.

# %%
from assignments.imbalance import best_threshold, roc_auc, roc_curve, threshold_at_specificity

from lab_tools import COLOURS, blobs, panels

rows, y = blobs(centres=[[-3.0], [-0.9]], sizes=[360, 40], spread=1.3, seed=3)
scores = [row[0] for row in rows]
falling = sorted(set(scores), reverse=True)
curve = roc_curve(y, scores)
chosen = {
    "best accuracy": best_threshold(y, scores, falling, "accuracy"),
    "best F1": best_threshold(y, scores, falling, "f1"),
    "specificity of 0.7": threshold_at_specificity(y, scores, falling, 0.7),
}

left, right = panels(2, "Each threshold is one point of the ROC curve", height=4)
for label, name in enumerate(["repaid", "defaulted"]):
    own = [score for score, truth in zip(scores, y) if truth == label]
    left.hist(own, bins=30, range=(-7, 3), color=COLOURS[label], alpha=0.6, label=name)
left.set(xlabel="score", ylabel="customers")
left.legend()

right.plot(*zip(*curve), color="black", label=f"AUC {roc_auc(y, scores):.3f}")
right.plot([0, 1], [0, 1], ":", color="grey", label="guessing")
for colour, (name, tau) in zip(COLOURS[2:], chosen.items()):
    alarms, found = curve[1 + falling.index(tau)]
    print(f"{name:18}  tau {tau:5.2f} finds {found:.0%} of defaults, alarms {alarms:.0%} of others")
    left.axvline(tau, color=colour)
    right.plot(alarms, found, "o", color=colour, markersize=9, label=name)
right.set(xlabel="false positive rate", ylabel="true positive rate")
right.legend(loc="lower right")

# %% [markdown]
# The threshold with the best accuracy misses most of the defaults.
#
# **Try this.** Make the two classes equally large. Which moves more, the curve or the thresholds?
