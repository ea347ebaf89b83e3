"""Run this lab with `python labs/distances_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: correct spelling
#
# To correct a word, take the nearest word of a dictionary. Your two string distances disagree about
# what is near, so each mends other slips.

# %%
import random

from assignments.distances import edit_distance, jaccard_distance

from lab_tools import draw_bars, panels

dictionary = """bias basis class clash close cross curve error fold hold label level learn linear
    loss less matrix metric model modal mean near point print rate ratio recall real sample simple
    scale score slope split spelt step test text train trail true tune value vote weight height"""
words = dictionary.split()
distances = {"edit": edit_distance, "Jaccard": jaccard_distance}


def corrected(typo, distance):
    return sorted(words, key=lambda word: distance(typo, word))[0]


for typo in ["wieght", "metrc", "lrean", "gabel", "tets", "testable"]:
    print(f"{typo:10}", *(f"{name}: {corrected(typo, d):8}" for name, d in distances.items()))

chance = random.Random(0)
slips = {
    "letter lost": lambda word, i: word[:i] + word[i + 1 :],
    "letters swapped": lambda word, i: word[:i] + word[i + 1] + word[i] + word[i + 2 :],
    "ends mistyped": lambda word, i: chance.choice("qxz") + word[1:-1] + chance.choice("qxz"),
    "ending added": lambda word, i: word + chance.choice(["ation", "ities", "ement"]),
}
mended = {name: [] for name in distances}
for slip in slips.values():
    typos = [(slip(word, i), word) for word in words for i in range(len(word) - 1)]
    for name, distance in distances.items():
        right = [corrected(typo, distance) == word for typo, word in typos]
        mended[name].append(sum(right) / len(right))

panel = panels(1, "How many slips of each kind are mended", height=3.8)
draw_bars(
    panel,
    [kind.replace(" ", "\n", 1) for kind in slips],
    mended,
    ("slip", "share mended"),
    "{:.0%}",
)
panel.set(ylabel="share mended", ylim=(0, 1.25), yticks=[0, 0.5, 1])
panel.legend(ncols=2, loc="upper center")

# %% [markdown]
# Mistyping both ends of a short word spoils nearly all of its three-letter pieces, but is only two
# edits. An added ending costs one edit for each letter, but leaves most pieces as they were.
#
# **Try this.** Give `jaccard_distance` n = 1, and then n = 2. Which n mends swapped letters best,
# and why?
