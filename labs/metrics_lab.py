"""Run this lab with `python labs/metrics_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: one test, a rarer and rarer illness
#
# A medical test gives the right answer for 9 in 10 of the ill, and for 9 in 10 of the healthy. We
# use it on 10,000 people at a time. The test never changes; only the number of ill people does.

# %%
from assignments.metrics import accuracy, confusion_matrix, f1_score, precision, recall

from lab_tools import COLOURS, panels


def screen(ill, people=10_000):
    """Who really is ill, and what the test says."""
    really = [1] * ill + [0] * (people - ill)
    return really, [1 - label if i % 10 == 0 else label for i, label in enumerate(really)]


counts = [5000, 3000, 2000, 1000, 500, 200, 100, 50, 20]
screenings = [screen(ill) for ill in counts]
left, right = panels(2, "Accuracy hides what a rare class does to precision", height=3.8)
metrics = {"accuracy": accuracy, "recall": recall, "precision": precision, "F1": f1_score}
for (name, metric), colour, line in zip(metrics.items(), COLOURS, ["-", "--", "-", "-"]):
    values = [metric(really, said) for really, said in screenings]
    print(f"{name:9}  {values[0]:.3f} with {counts[0]} ill, {values[-1]:.3f} with {counts[-1]}")
    left.plot(counts, values, line, color=colour, label=name)
never = [accuracy(really, [0] * len(really)) for really, _ in screenings]
left.plot(counts, never, "k:", label='accuracy of "nobody is ill"')
left.set(xscale="log", xlim=(counts[0], counts[-1]), ylim=(0, 1.03), xlabel="ill, of 10,000")
left.set_xticks([5000, 1000, 100, 20], [5000, 1000, 100, 20])
left.legend(fontsize=8)

matrix = confusion_matrix(*screen(100))
right.imshow([[1, 0], [0, 1]], cmap="Blues", vmax=4)
for row, cells in enumerate([["TP", "FN"], ["FP", "TN"]]):
    for column, cell in enumerate(cells):
        right.text(column, row, f"{cell}\n{matrix[row][column]:,.0f}", ha="center", va="center")
right.set_xticks([0, 1], ["test says ill", "says healthy"])
right.set_yticks([0, 1], ["ill", "healthy"])
right.set_title("With 100 ill")

# %% [markdown]
# With 100 people ill, most alarms are false, and saying "nobody is ill" is more accurate than the
# test.
#
# **Try this.** Make the test wrong for 1 in 100. How rare may the illness be before half of the
# alarms are false?
