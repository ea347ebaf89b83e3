"""Run this lab with `python labs/logistic_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: watch your model learn
#
# Your own functions train a model on 60 points. In each step, make your prediction before you run
# the cell. Then change the values at the top of the cell, or move their sliders.

# %%
from assignments.logistic import add_bias, gradient_descent, nll, nll_gradient, predict_proba

from lab_tools import blobs, draw_boundaries, draw_curves, draw_points, evenly, panels, watch_loss

points, y = blobs(centres=[[-0.6, -0.3], [0.9, 0.9]], sizes=[30, 30], spread=1.0)
X = add_bias(points)
draw_points(panels(1, "Two classes that overlap"), points, y)

# %% [markdown]
# ### 1. The model
#
# With one feature, the score is weight * x + bias, and the sigmoid turns it into a probability.
#
# **Predict.** With a weight of 2 and a bias of -2, at which x is the probability 0.5?

# %%
weight = 2.0  # try -4, -2, -1, 0, 0.5, 1, 4, 8
bias = -2.0  # try -4, -3, -1, 0, 1, 2, 3, 4

xs = evenly(-4, 4)
curves = {
    f"weight {weight}, bias {bias}": [predict_proba([weight, bias], [x, 1.0]) for x in xs],
    "weight 1, bias 0": [predict_proba([1.0, 0.0], [x, 1.0]) for x in xs],
}
draw_curves(panels(1, "From a feature to a probability"), xs, curves, ("x", "P(1 | x)"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# At x = 1, where the score is 0. The weight sets how steep the curve is, and the bias slides it.
#
# </details>
#
# ### 2. The objective
#
# Back to the 60 points. Be the optimiser yourself, and choose the weights by hand.
#
# **Predict.** Class 1 lies up and to the right. Which signs should w1 and w2 have? Then see how low
# you can get the loss.

# %%
w1 = 1.0  # try -2, -1, -0.5, 0, 0.5, 1.5, 2, 3
w2 = -1.5  # try -2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3
bias = 0.5  # try -2, -1, -0.5, 0, 1, 2

loss = nll([w1, w2, bias], X, y)
draw_boundaries(panels(1, f"The loss is {loss:.1f}"), [[w1, w2, bias]], points, y)

# %% [markdown]
# <details><summary>What to see</summary>
#
# Both should be positive. The loss stays far above 0, since no line separates these classes.
#
# </details>
#
# ### 3. The optimiser
#
# Gradient descent now starts from those bad weights, and turns all three knobs at once.
#
# **Predict.** Will the loss fall by about as much in the last step as in the first?

# %%
rate = 0.02  # try 0.001, 0.003, 0.01, 0.05, 0.1, 0.2, 0.35, 1, 3
steps = 40  # try 1, 2, 5, 10, 20, 100


def descend(rate, steps):
    """The weights at the start, and after each step."""
    path = [[1.0, -1.5, 0.5]]
    for _ in range(steps):
        path.append(gradient_descent(lambda w: nll_gradient(w, X, y), list(path[-1]), rate, 1))
    return path


path = descend(rate, steps)
losses = [nll(w, X, y) for w in path]
watch_loss(f"rate {rate}", losses)
left, right = panels(2, "The loss and the boundary, step by step")
draw_curves(left, range(steps + 1), {f"rate {rate}": losses}, ("step", "loss"))
draw_boundaries(right, path, points, y)

# %% [markdown]
# <details><summary>What to see</summary>
#
# No. Near the best weights the gradient is small, so the steps shrink, though the rate is fixed.
#
# </details>
#
# ### 4. The learning rate
#
# **Predict.** Which of these three rates has the lowest loss after 40 steps?

# %%
rates = [0.001, 0.02, 0.35]  # add your own

paths = {f"rate {rate}": descend(rate, 40) for rate in rates}
curves = {name: [nll(w, X, y) for w in path] for name, path in paths.items()}
for name, losses in curves.items():
    watch_loss(name, losses)
draw_curves(panels(1, "The same start, at each rate"), range(41), curves, ("step", "loss"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# The middle one. The smallest rate crawls, and the largest jumps across the best line and back.
#
# </details>
#
# **Try this.** Find the largest rate at which the loss falls at every step. Then make both classes
# ten times as large. What happens to that rate?
