"""Run this lab with `python labs/knn_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: let k grow
#
# One class lies in a ring around the other, and the two overlap. Your classifier votes on one
# point, then colours the plane, and is then tried on points that it has not seen.

# %%
import math
from statistics import mean

from assignments.knn import knn_classify, knn_proba, nearest_neighbors

from lab_tools import (
    COLOURS,
    draw_curves,
    draw_neighbours,
    draw_points,
    draw_regions,
    panels,
    rings,
)

X, y = rings(120, seed=1)
draw_points(panels(1, "The training points", height=4), X, y, aspect="equal")

# %% [markdown]
# ### 1. One vote
#
# **Predict.** The query starts where the classes meet. Move it to the centre. What happens to
# P(class 1)?

# %%
k = 9  # try 1, 3, 5, 15, 25, 61, 119
across = 1.5  # try -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 2, 3

query = [across, 0.0]
neighbours = [X[int(i)] for i in nearest_neighbors(X, query, k, math.dist)]
share = knn_proba(X, y, query, k, math.dist).get(1, 0.0)
panel = panels(1, f"With k = {k}, P(class 1) = {share:.2f}", height=4)
draw_neighbours(panel, query, neighbours, X, y, aspect="equal")

# %% [markdown]
# <details><summary>What to see</summary>
#
# It falls, since the neighbours there are mostly of class 0. With k neighbours, it moves in steps
# of 1 / k.
#
# </details>
#
# ### 2. A vote at every point
#
# **Predict.** What will the regions look like at k = 1? And at k = 119, of 120 points?

# %%
k = 1  # try 3, 5, 9, 15, 25, 61, 119

panel = panels(1, f"The regions at k = {k}", height=4)
draw_regions(panel, lambda point: knn_classify(X, y, point, k, math.dist), X, y, aspect="equal")

# %% [markdown]
# <details><summary>What to see</summary>
#
# At k = 1 every stray point has an island. At k = 119 the larger class wins everywhere.
#
# </details>
#
# ### 3. Old points and new
#
# **Predict.** Which k is best on the training points? Is it also the best on new points?

# %%
size = 120  # try 30, 60, 240, 400
ks = [1, 3, 5, 9, 15, 25, 61, 119]  # add your own

old, new = rings(size, seed=1), rings(400, seed=2)
if too_large := [k for k in ks if k > size]:
    print(f"There are only {size} points to vote, so these are left out: {too_large}")
ks = sorted(k for k in ks if k <= size)


def share_right(points, labels, k):
    return mean(knn_classify(*old, x, k, math.dist) == label for x, label in zip(points, labels))


curves = {
    "training points": [share_right(*old, k) for k in ks],
    "new points": [share_right(*new, k) for k in ks],
}
panel = panels(1, "A small k overfits, and a large k underfits")
draw_curves(panel, ks, curves, ("k", "accuracy"), COLOURS[2:], xscale="log")

# %% [markdown]
# <details><summary>What to see</summary>
#
# k = 1 is perfect on the training points, because each is its own neighbour. New points do better
# with a moderate k.
#
# </details>
#
# **Try this.** Train on 400 points. Does the best k grow or shrink?
