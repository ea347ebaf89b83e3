"""Run this lab with `python labs/multinomial_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: three classes in a row
#
# Least squares masks a class that lies between two others. Here your softmax model meets the same
# kind of data.

# %%
from assignments.logistic import add_bias
from assignments.multinomial import (
    class_probabilities,
    fit_multinomial,
    multinomial_nll,
    normalized_sigmoids,
    predict_class,
    softmax,
)

from lab_tools import (
    blobs,
    draw_bars,
    draw_curves,
    draw_points,
    draw_regions,
    evenly,
    panels,
    watch_loss,
)

names = ["class 0", "class 1", "class 2"]
points, y = blobs(centres=[[-0.55, -0.3], [0, 0], [0.55, 0.3]], sizes=[25] * 3, spread=0.22)
X = add_bias(points)
draw_points(panels(1, "Class 1 lies between the others"), points, y)

# %% [markdown]
# ### 1. From scores to probabilities
#
# **Predict.** Add 5 to all three scores. What happens to the softmax, and to the slides' normalised
# sigmoids?

# %%
shift = 0  # try -5, -2, 2, 5, 10
first_score = 2  # try -2, 0, 1, 3, 5

scores = [float(score + shift) for score in [first_score, 1, 0]]
shares = {"softmax": softmax(scores), "normalised sigmoids": normalized_sigmoids(scores)}
draw_bars(panels(1, f"The scores {scores}"), names, shares, ("class", "probability"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# The softmax stays as it is, since only differences matter. The sigmoids all come near 1, so each
# class gets about a third.
#
# </details>
#
# ### 2. Fit the model
#
# **Predict.** Each class's score is a straight line. Can the middle class get a region of its own?

# %%
W = fit_multinomial(X, y, 3)
watch_loss("softmax", [multinomial_nll(V, X, y) for V in ([[0.0] * 3 for _ in names], W)])
panel = panels(1, "The class predicted")
draw_regions(panel, lambda point: predict_class(W, [*point, 1.0]), points, y, steps=120)

# %% [markdown]
# <details><summary>What to see</summary>
#
# Yes. Its score need not rise and fall. It only has to be the highest in the middle.
#
# </details>
#
# ### 3. How sure is it?
#
# Walk through the three classes, from the lower left to the upper right.
#
# **Predict.** Multiply every weight by 5. Do the curves cross at other places? Does the loss fall?

# %%
factor = 1  # try 0.1, 0.2, 0.5, 2, 5, 10

scaled = [[factor * weight for weight in row] for row in W]
walk = evenly(-1, 1)
along = [class_probabilities(scaled, [across, 0.55 * across, 1.0]) for across in walk]
curves = {name: [chances[c] for chances in along] for c, name in enumerate(names)}
panel = panels(1, f"Weights times {factor}: the loss is {multinomial_nll(scaled, X, y):.1f}")
draw_curves(panel, walk, curves, ("feature 1", "probability"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# They cross at the same places, so every label stays. But the model is now very sure of its few
# mistakes, and the loss is higher.
#
# </details>
#
# **Try this.** Make the spread 0.05 in the first cell, so that no classes overlap. What does the
# factor do to the loss now?
