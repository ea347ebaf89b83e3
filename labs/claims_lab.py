"""Run this lab with `python labs/claims_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: see your own examples
#
# Each step draws one of your examples. Make your prediction before you run the cell. Then change
# the values at the top of the cell, or move their sliders.

# %%
from itertools import accumulate
from statistics import linear_regression

from assignments.claims import (
    accurate_but_useless,
    distances_disagree,
    good_test_false_alarms,
    k_changes_the_vote,
    least_squares_is_fooled,
    ranks_well_labels_badly,
    squared_error_is_not_convex,
    units_change_the_neighbor,
)
from assignments.distances import l1_distance, l2_distance, linf_distance
from assignments.logistic import sigmoid_squared_error
from assignments.metrics import accuracy, f1_score, precision, recall

from lab_tools import COLOURS, draw_bars, draw_curves, draw_points, evenly, panels

# %% [markdown]
# ### 1. A loss that is not convex
#
# **Predict.** At the weight halfway between yours, is the model right or wrong about the row?

# %%
x = 1.0  # try -10, -2, -0.5, 0.1, 0.5, 2, 10
label = 1  # try 0


def loss(weight):
    score = min(15.0, max(-15.0, weight * x))  # the curve is flat beyond
    return sigmoid_squared_error([score], [[1.0]], [label])


a, b = sorted(map(float, squared_error_is_not_convex(x, label)))
weights, halfway = evenly(a - 3 / abs(x), b + 3 / abs(x), 400), (a + b) / 2
panel = panels(1, "Halfway, the loss is above the chord")
panel.plot([a, b], [loss(a), loss(b)], "ko--", label="the chord between your weights")
panel.plot([halfway] * 2, [(loss(a) + loss(b)) / 2, loss(halfway)], "r", label="the gap")
draw_curves(panel, weights, {"loss": list(map(loss, weights))}, ("weight", "squared error"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# Wrong. There the loss flattens out, so descent learns least from the worst mistakes.
#
# </details>
#
# ### 2. Least squares is fooled
#
# **Predict.** Which class has the mislabelled point: the one with your most extreme x?

# %%
n = 10  # try 11, 15, 20, 30, 50

xs, y = least_squares_is_fooled(n)
xs, y = list(map(float, xs)), list(map(int, y))
slope, intercept = linear_regression(xs, y)
cut, ends = (0.5 - intercept) / slope, [min(xs), max(xs)]
wrong = [[x, truth] for x, truth in zip(xs, y) if (x > cut) != truth]
panel = panels(1, f"The line mislabels {len(wrong)} of {n}")
panel.plot(ends, [slope * x + intercept for x in ends], "k", label="least squares")
panel.axvline(cut, color="grey", linestyle=":", label="where it crosses 0.5")
panel.plot(*zip(*wrong), "ro", markersize=12, fillstyle="none", label="mislabelled")
draw_points(panel, list(zip(xs, y)), y, axes=("x", "label"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# The line minimises squared heights, not wrong labels. A point that is very right can cost it more
# than one that is just wrong.
#
# </details>
#
# ### 3. Accurate but useless
#
# **Predict.** What are the precision and the F1 of your classifier?

# %%
n = 200  # try 100, 500, 1000

y_true, y_pred = map(list, accurate_but_useless(n))
metrics = {"accuracy": accuracy, "recall": recall, "precision": precision, "F1": f1_score}
figures = {"your example": [metric(y_true, y_pred) for metric in metrics.values()]}
panel = panels(1, f"Class 1 has {sum(y_true):g} of the {n} rows")
draw_bars(panel, list(metrics), figures, ("metric", "value"), form="{:.3f}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# Both are 0. Every metric that ignores the true negatives sees that nothing was found.
#
# </details>
#
# ### 4. A good test with false alarms
#
# **Predict.** To lower the precision tenfold, what must happen to the share of ill people?

# %%
limit = 0.1  # try 0.001, 0.01, 0.03, 0.25, 0.5

(tp, fn), (fp, tn) = (map(float, row) for row in good_test_false_alarms(limit))
panel = panels(1, f"1 in {1 + (fp + tn) / (tp + fn):,.0f} is ill")
counts = {"positive result": [tp, fp], "negative result": [fn, tn]}
draw_bars(panel, ["ill", "healthy"], counts, ("truth", "people"), form="{:,.0f}", yscale="symlog")
panel.set_ylim(0, tn**1.4)

# %% [markdown]
# <details><summary>What to see</summary>
#
# It must fall about tenfold. A small share of a large group outnumbers the whole of a tiny one.
#
# </details>
#
# ### 5. Ranks well, labels badly
#
# **Predict.** Is there a threshold at which your scores label every row rightly?

# %%
n = 10  # try 4, 5, 25, 100

y, scores = ranks_well_labels_badly(n)
y, scores = list(map(int, y)), list(map(float, scores))
panel = panels(1, "The classes are apart, but not at the threshold")
panel.axvline(0, color="grey", linestyle=":", label="tau = 0")
draw_points(panel, list(zip(scores, y)), y, axes=("score", "true label"), yticks=range(2))

# %% [markdown]
# <details><summary>What to see</summary>
#
# Yes: an AUC of 1 promises that. It does not say where, so you still have to tune the threshold.
#
# </details>
#
# ### 6. The distances disagree
#
# Each outline joins the places that are as far from the query as that distance's nearest point.
#
# **Predict.** Which outline is a square, and which a diamond?

# %%
across = 0.0  # try -5, 5, 100

query = [across, 0.0]
points = [list(map(float, point)) for point in distances_disagree(list(query))]
reach = 1.2 * l1_distance(query, points[0])
xs, ys = evenly(across - reach, across + reach), evenly(-reach, reach)
panel = panels(1, "Each outline holds just one point", height=4.5)
for number, distance in enumerate([l1_distance, l2_distance, linf_distance]):
    far = [[distance(query, [a, b]) for a in xs] for b in ys]
    panel.contour(xs, ys, far, [distance(query, points[number])], colors=COLOURS[number])
panel.plot(*query, "k*", markersize=12, label="query")
draw_points(panel, points, range(3), ["first, by l1", "second, by l2", "third, by l-infinity"])
panel.set_aspect("equal")

# %% [markdown]
# <details><summary>What to see</summary>
#
# The square belongs to l-infinity and the diamond to l1. Each outline sticks out somewhere.
#
# </details>
#
# ### 7. The units change the neighbour
#
# **Predict.** With a factor above 1, which of a and b differs more from the query in feature 1?

# %%
factor = 4.0  # try 0.01, 0.1, 0.5, 2, 10, 100

given = [list(map(float, point)) for point in units_change_the_neighbor(factor)]
for panel, unit, nearest in zip(panels(2, "The same points, in two units"), [1, factor], "ab"):
    query, a, b = ([first * unit, second] for first, second in given)
    panel.plot(*zip(query, a if nearest == "a" else b), color="grey", zorder=0)
    panel.plot(*query, "k*", markersize=12, label="query")
    names = (f"feature 1, times {unit:g}", "feature 2")
    draw_points(panel, [a, b], range(2), "ab", names, title=f"{nearest} is nearer")
    panel.axis("equal")

# %% [markdown]
# <details><summary>What to see</summary>
#
# It is a. The column with the larger numbers gets the larger say, whether or not it matters more.
#
# </details>
#
# ### 8. k changes the vote
#
# **Predict.** By how many votes does the label 1 win at k?

# %%
k = 5  # try 3, 7, 11, 21

xs, y = k_changes_the_vote(k)
outwards = [label for _, label in sorted(zip(map(abs, xs), y))][: k + 2]
lead = {"votes for 1, less votes for 0": list(accumulate(2 * label - 1 for label in outwards))}
panel = panels(1, "Above the line, kNN says 1")
panel.axhline(0, color="grey")
draw_curves(panel, range(1, k + 3), lead, ("neighbours", "lead"), xticks=range(1, k + 3, 2))

# %% [markdown]
# <details><summary>What to see</summary>
#
# By one, in every right example. A close vote is a warning that the answer depends on k.
#
# </details>
#
# **Try this.** Fit your logistic regression to the points of step 2, scaled to lie in -1 to 1.
# Does it mislabel any, if you let it run for long enough?
