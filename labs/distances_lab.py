"""Run this lab with `python labs/distances_lab.py`. It is not graded, so change what you like."""

from lab_tools import run_and_exit

run_and_exit(__file__)

# %% [markdown]
# ## Lab: what "near" means
#
# You will see the shape of each distance between points, and then correct spelling with your two
# distances between words.

# %%
import random
from statistics import mean

from assignments.distances import edit_distance, jaccard_distance, minkowski_distance

from lab_tools import draw_bars, draw_nearness, panels

dictionary = """bias basis class clash close cross curve error fold hold label level learn linear
    loss less matrix metric model modal mean near point print rate ratio recall real sample simple
    scale score slope split spelt step test text train trail true tune value vote weight height"""
words = dictionary.split()


def ranked(typo, distance):
    """The dictionary, from the nearest word to the farthest."""
    return sorted(words, key=lambda word: distance(typo, word))


# %% [markdown]
# ### 1. The shape of a distance
#
# **Predict.** At p = 2, the points at distance 1 from the origin form a circle. What do they form
# at p = 1, and at p = 20?

# %%
p = 2  # try 1, 1.5, 3, 5, 20

draw_nearness(
    panels(1, f"Distance from the origin, p = {p}"), lambda a, b: minkowski_distance(a, b, p)
)

# %% [markdown]
# <details><summary>What to see</summary>
#
# A diamond, and then nearly a square. The larger p is, the less the smaller difference counts.
#
# </details>
#
# ### 2. Correct one word
#
# To correct a word, take the nearest word of a dictionary.
#
# **Predict.** The two distances both mend "metrc". Will they agree about "testable"?

# %%
typo = "testable"  # try "gabel", "lrean", "metrc", "tets", "wieght"

distances = {"edit": edit_distance, "Jaccard": jaccard_distance}
two = panels(len(distances), f"The five words nearest to {typo!r}")
for panel, (name, distance) in zip(two, distances.items(), strict=True):
    nearest = ranked(typo, distance)[:5]
    bars = {name: [distance(typo, word) for word in nearest]}
    draw_bars(panel, nearest, bars, ("word", "distance"), "{:.2g}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# They rank the words differently. An added ending costs one edit for each letter, but leaves most
# pieces of the word as they were.
#
# </details>
#
# ### 3. Correct them all
#
# Now every word is spoiled in four ways. Jaccard distance compares pieces of n letters.
#
# **Predict.** Which distance copes better when both ends of a word are mistyped?

# %%
n = 3  # try 1, 2, 4

chance = random.Random(0)
slips = {
    "letter\nlost": lambda word, i: word[:i] + word[i + 1 :],
    "letters\nswapped": lambda word, i: word[:i] + word[i + 1] + word[i] + word[i + 2 :],
    "ends\nmistyped": lambda word, i: chance.choice("qxz") + word[1:-1] + chance.choice("qxz"),
    "ending\nadded": lambda word, i: word + chance.choice(["ation", "ities", "ement"]),
}
distances = {"edit": edit_distance, f"Jaccard, n = {n}": lambda a, b: jaccard_distance(a, b, n)}
mended = {name: [] for name in distances}
for slip in slips.values():
    typos = [(slip(word, i), word) for word in words for i in (0, 2)]
    for name, distance in distances.items():
        mended[name].append(mean(ranked(typo, distance)[0] == word for typo, word in typos))
panel = panels(1, "How many slips of each kind are mended", height=3.8)
draw_bars(panel, list(slips), mended, ("slip", "share mended"), "{:.0%}")

# %% [markdown]
# <details><summary>What to see</summary>
#
# Edit distance. Mistyping both ends of a short word spoils nearly all of its three-letter pieces,
# but is only two edits.
#
# </details>
#
# **Try this.** Which n mends swapped letters best, and why?
