"""Run this lab with `python labs/metrics_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: one test, a rarer and rarer illness
#
# A medical test gives the right answer for 9 in 10 of the ill, and for 9 in 10 of the healthy. We
# use it on 10,000 people at a time.

# %%
from assignments.metrics import accuracy, confusion_matrix, f1_score, precision, recall

from lab_tools import draw_bars, draw_curves, draw_matrix, panels

metrics = {"accuracy": accuracy, "recall": recall, "precision": precision, "F1": f1_score}


def screen(ill, wrong_one_in=10, people=10_000):
    """Who really is ill, and what the test says."""
    really = [1] * ill + [0] * (people - ill)
    return really, [1 - label if i % wrong_one_in == 0 else label for i, label in enumerate(really)]


# %% [markdown]
# ### 1. Count the outcomes
#
# **Predict.** 200 people are ill. Will the test raise more true alarms, or more false ones?

# %%
ill = 200  # try 50, 100, 500, 1000, 2000, 5000
wrong_one_in = 10  # try 2, 5, 20, 50

matrix = confusion_matrix(*screen(ill, wrong_one_in))
draw_matrix(panels(1, f"{ill:,} of 10,000 are ill"), matrix, ["ill", "healthy"])

# %% [markdown]
# <details><summary>What to see</summary>
#
# False ones, by 980 to 180. A small share of the many healthy people outnumbers a large share of
# the few ill ones.
#
# </details>
#
# ### 2. Compare with doing nothing
#
# A lazy doctor tells everyone that they are healthy.
#
# **Predict.** With 500 people ill, who has the higher accuracy, the test or the doctor?

# %%
ill = 500  # try 200, 1000, 2000, 5000

really, said = screen(ill)
answers = {"the test": said, "the lazy doctor": [0] * len(really)}
scores = {
    who: [metric(really, says) for metric in metrics.values()] for who, says in answers.items()
}
draw_bars(panels(1, f"{ill:,} of 10,000 are ill"), list(metrics), scores, ("metric", "value"))

# %% [markdown]
# <details><summary>What to see</summary>
#
# The doctor, who finds nobody. Only the other three metrics show that.
#
# </details>
#
# ### 3. Make the illness rarer
#
# The test never changes now. Only the number of ill people does.
#
# **Predict.** Which of the four metrics stay the same?

# %%
wrong_one_in = 10  # try 2, 5, 20, 50
counts = [5000, 2000, 1000, 500, 200, 100, 50]  # add your own

screenings = [screen(ill, wrong_one_in) for ill in counts]
four = panels(len(metrics), "The same test, on a rarer and rarer illness", height=3, sharey=True)
for panel, (name, metric) in zip(four, metrics.items(), strict=True):
    values = [metric(really, said) for really, said in screenings]
    draw_curves(
        panel, [ill / 100 for ill in counts], {name: values}, ("% ill", name), ylim=(0, 1.05)
    )

# %% [markdown]
# <details><summary>What to see</summary>
#
# Accuracy and recall. Precision falls towards 0 as the illness gets rare, and takes F1 with it.
#
# </details>
#
# **Try this.** Make the test wrong for 1 in 20. How rare may the illness be before half of the
# alarms are false?
