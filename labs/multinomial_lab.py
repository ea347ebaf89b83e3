"""Run this lab with `python labs/multinomial_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: three classes in a row
#
# Least squares masks a class that lies between two others. Here your softmax model meets the same
# kind of data.

# %%
from assignments.multinomial import class_probabilities, fit_multinomial, predict_class

from lab_tools import COLOURS, blobs, draw_regions, panels

points, y = blobs(centres=[[-0.55, -0.3], [0, 0], [0.55, 0.3]], sizes=[25] * 3, spread=0.22)
X = [[across, up, 1.0] for across, up in points]
W = fit_multinomial(X, y, 3)
for label in range(3):
    found = sum(predict_class(W, x) == label for x, own in zip(X, y) if own == label)
    print(f"class {label}: {found} of {y.count(label)} found")

left, right = panels(2, "Each class gets a region of its own")
draw_regions(left, lambda point: predict_class(W, [*point, 1.0]), points, y, steps=120)
walk = [step / 50 for step in range(-50, 51)]
left.plot(walk, [0.55 * across for across in walk], "k--", lw=1)
left.set(title="The class predicted", xlabel="across", ylabel="up")
left.legend(fontsize=8)

along = [class_probabilities(W, [across, 0.55 * across, 1.0]) for across in walk]
for colour, curve in zip(COLOURS, zip(*along)):
    right.plot(walk, curve, color=colour)
right.set(title="Along the dashed line", xlabel="across", ylabel="probability", xticks=[-1, 0, 1])

# %% [markdown]
# The regions meet where two probabilities cross.
#
# **Try this.** Multiply every entry of W by 5 after the fit. Which of the two panels changes?
