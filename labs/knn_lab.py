"""Run this lab with `python labs/knn_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: let k grow
#
# One class lies in a ring around the other, and the two overlap. Your classifier colours the plane,
# and is then tried on points that it has not seen.

# %%
import math
import random

from assignments.knn import knn_classify

from lab_tools import COLOURS, draw_regions, panels


def rings(count, chance):
    labels = [int(i % 5 < 3) for i in range(count)]
    polar = [(chance.gauss(1 + label, 0.45), chance.uniform(0, math.tau)) for label in labels]
    return [[r * math.cos(angle), r * math.sin(angle)] for r, angle in polar], labels


X, y = rings(120, random.Random(1))
new_X, new_y = rings(400, random.Random(2))


def share_right(points, labels, k):
    said = [knn_classify(X, y, point, k, math.dist) for point in points]
    return sum(a == b for a, b in zip(said, labels)) / len(labels)


for panel, k in zip(panels(4, "The regions as k grows", height=3.1), [1, 9, 61, 119]):
    draw_regions(panel, lambda point, k=k: knn_classify(X, y, point, k, math.dist), X, y)
    print(f"k = {k:3}: {share_right(new_X, new_y, k):.0%} of the new points are right")
    panel.set(title=f"k = {k}", xticks=[], yticks=[])

ks = [1, 3, 5, 9, 15, 25, 41, 61, 119]
panel = panels(1, "A small k overfits, and a large k underfits")
panel.plot(ks, [share_right(X, y, k) for k in ks], "o-", color=COLOURS[2], label="training points")
panel.plot(
    ks, [share_right(new_X, new_y, k) for k in ks], "s-", color=COLOURS[3], label="new points"
)
panel.set(xscale="log", xlabel="k", ylabel="accuracy")
panel.set_xticks(ks, ks)
panel.minorticks_off()
panel.legend()

# %% [markdown]
# At k = 1 every stray point has an island. At k = 119 the larger class wins everywhere.
#
# **Try this.** Train on 400 points. Does the best k grow or shrink?
