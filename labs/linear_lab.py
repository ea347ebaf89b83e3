"""Run this lab with `python labs/linear_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: where least squares goes wrong
#
# Here are three kinds of fruit. Your least squares will sort them, first two kinds and then all
# three.

# %%
from assignments.linear import fit_least_squares, fit_one_vs_rest, linear_classify, squared_error
from assignments.logistic import add_bias

from lab_tools import blobs, draw_points, draw_regions, panels, watch_loss

names, axes = ["apple", "pear", "plum"], ("width, centred", "height, centred")
points, y = blobs(centres=[[-0.6, -0.4], [0, 0.5], [0.6, -0.4]], sizes=[25] * 3, spread=0.17)
draw_points(panels(1, "Three kinds of fruit"), points, y, names, axes)


def watch(name, w, rows, targets):
    """Compare the fitted weights with the zeros that a fit starts from."""
    watch_loss(name, [squared_error(v, add_bias(rows), targets) for v in ([0.0] * 3, w)])


def output(w, point):
    return w[0] * point[0] + w[1] * point[1] + w[2]


# %% [markdown]
# ### 1. Two classes
#
# Apples get the label 0 and pears the label 1. The boundary is where the fitted output is 0.5.
#
# **Predict.** If there are far more apples than pears, which way does the boundary move?

# %%
apples = 25  # try 5, 10, 50, 100, 200

rows, kinds = blobs(centres=[[-0.25, -0.2], [0.25, 0.2]], sizes=[apples, 25], spread=0.28)
w = fit_least_squares(add_bias(rows), kinds)
watch("least squares", w, rows, kinds)
panel = panels(1, f"{apples} apples and 25 pears")
draw_regions(panel, lambda point: linear_classify(w, [*point, 1.0]), rows, kinds, names, axes, 120)

# %% [markdown]
# <details><summary>What to see</summary>
#
# Towards the pears. Every apple pulls the output towards 0, so the larger class takes more room.
#
# </details>
#
# ### 2. Three classes, one line
#
# Number the three fruits, fit one line to the numbers, and round its output. The numbers are
# arbitrary, so they ought not to matter.
#
# **Predict.** The pears have the middle number. What shape is their region? And if the apples have
# it?

# %%
order = "apple pear plum"  # try "pear apple plum", "apple plum pear"

numbered = [names.index(name) for name in order.split()]
targets = [float(numbered.index(kind)) for kind in y]
w = fit_least_squares(add_bias(points), targets)
watch("one line", w, points, targets)


def rounded(point):
    return numbered[min(2, max(0, round(output(w, point))))]


right = [point for point, kind in zip(points, y) if rounded(point) == kind]
panel = panels(1, f"Numbered 0, 1, 2 as {order}: {len(right)} of {len(y)} right")
draw_regions(panel, rounded, points, y, names, axes, 120)

# %% [markdown]
# <details><summary>What to see</summary>
#
# One line can only cut the plane into parallel stripes, and the class numbered 1 always gets the
# middle stripe.
#
# </details>
#
# ### 3. One line for each class
#
# One-vs-rest has no numbering to change.
#
# **Predict.** Lower the pears to -0.4, right between the others. How many pears will it still find?

# %%
pear_height = 0.5  # try -0.4, -0.3, -0.2, 0, 0.25

rows, kinds = blobs([[-0.6, -0.4], [0, pear_height], [0.6, -0.4]], sizes=[25] * 3, spread=0.17)
W = fit_one_vs_rest(add_bias(rows), kinds, 3)
for c, name in enumerate(names):
    watch(f"the {name} line", W[c], rows, [float(kind == c) for kind in kinds])


def highest(point):
    return max(range(3), key=lambda c: output(W[c], point))


found = [highest(point) for point, kind in zip(rows, kinds) if kind == 1].count(1)
panel = panels(1, f"One-vs-rest finds {found} of 25 pears")
draw_regions(panel, highest, rows, kinds, names, axes, 120)

# %% [markdown]
# <details><summary>What to see</summary>
#
# Only some. The pears' line becomes nearly flat, and is seldom the highest. The class is masked.
#
# </details>
#
# **Try this.** Put the pears between the others in step 2 as well. Which numbering works now?
