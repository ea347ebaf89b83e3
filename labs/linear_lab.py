"""Run this lab with `python labs/linear_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: renumber the classes
#
# Here are three kinds of fruit. Your least squares fits one line to their numbers, and we round its
# answer to the nearest number. The numbers are arbitrary, so they ought not to matter.

# %%
from assignments.linear import fit_least_squares, fit_one_vs_rest

from lab_tools import blobs, draw_regions, panels

names = ["apple", "pear", "plum"]
points, y = blobs(centres=[[-0.6, -0.4], [0, 0.5], [0.6, -0.4]], sizes=[25] * 3, spread=0.17)
X = [[across, up, 1.0] for across, up in points]


def height(w, point):
    return w[0] * point[0] + w[1] * point[1] + w[2]


def report(panel, title, classify):
    right = sum(classify(point) == kind for point, kind in zip(points, y))
    print(f"{title}: {right} of {len(y)} right")
    draw_regions(panel, classify, points, y, names, steps=120)
    panel.set(title=f"{title}\n{right} of {len(y)} right", xticks=[], yticks=[])


four = panels(4, "One line changes with the numbering. One-vs-rest has no numbering to change.")
for panel, numbers in zip(four, [[0, 1, 2], [1, 0, 2], [0, 2, 1]]):
    w = fit_least_squares(X, [float(numbers[kind]) for kind in y])
    report(
        panel,
        ", ".join(f"{name} {number}" for name, number in zip(names, numbers)),
        lambda point, w=w, numbers=numbers: numbers.index(min(2, max(0, round(height(w, point))))),
    )

W = fit_one_vs_rest(X, y, 3)
report(four[3], "one-vs-rest", lambda point: max(range(3), key=lambda c: height(W[c], point)))
four[3].legend(loc="upper left", fontsize=8)

# %% [markdown]
# One line can only cut the plane into parallel stripes, and the class numbered 1 always gets the
# middle stripe.
#
# **Try this.** Move the pears to [0, -0.4], between the others. Which numbering works now, and what
# happens to one-vs-rest?
