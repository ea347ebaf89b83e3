"""Run this lab with `python labs/logistic_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: watch your model learn
#
# Your own functions train a model on 60 points, three times over. Every run starts from the same
# bad weights and takes 40 steps. Only the learning rate differs.

# %%
from assignments.logistic import add_bias, gradient_descent, nll, nll_gradient

from lab_tools import COLOURS, blobs, draw_points, panels

points, y = blobs(centres=[[-0.6, -0.3], [0.9, 0.9]], sizes=[30, 30], spread=1.0)
X = add_bias(points)
paths = {rate: [[1.0, -1.5, 0.5]] for rate in [0.001, 0.02, 0.35]}
for rate, path in paths.items():
    while len(path) <= 40:
        path.append(gradient_descent(lambda w: nll_gradient(w, X, y), list(path[-1]), rate, 1))

panel = panels(1, "The loss, step by step")
for colour, (rate, path) in zip(COLOURS[2:], paths.items()):
    losses = [nll(w, X, y) for w in path]
    print(f"rate {rate:<5}  the loss goes from {losses[0]:.1f} to {losses[-1]:.1f}")
    panel.plot(losses, color=colour, label=f"rate {rate}")
panel.set(xlabel="step", ylabel="nll", ylim=(0, None))
panel.legend()

three = panels(3, "The decision boundary: pale at the first step, black at the last")
for panel, (rate, path) in zip(three, paths.items()):
    for step, (a, b, bias) in enumerate(path):
        # The boundary is the line on which a * across + b * up + bias is 0.
        nearest = [-bias * a / (a * a + b * b), -bias * b / (a * a + b * b)]
        shade, width = str(0.85 * (1 - step / 40)), 2 if step == 40 else 0.7
        panel.axline(nearest, [nearest[0] - b, nearest[1] + a], color=shade, lw=width, zorder=0)
    draw_points(panel, points, y)
    panel.set(title=f"rate {rate}", xlim=(-3, 3), ylim=(-3, 3))

# %% [markdown]
# The smallest rate crawls, and the largest jumps across the best line and back again.
#
# **Try this.** Find the largest rate at which the loss falls at every step. Then make both classes
# ten times as large. What happens to that rate?
