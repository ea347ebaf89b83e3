"""Exercises on classification, and the rules that hold for all of them.

Replace each `raise NotImplementedError` with your code. Keep the names, the parameters and their
defaults. The course's order is logistic, linear, multinomial, metrics, imbalance, distances, knn,
selection, classifiers, claims, tables; each has a lesson in docs/lessons.

    grader check --only MODULE    grade one module
    grader watch                  grade again whenever you save
    grader hint EXERCISE          get a hint

Three docstrings say everything that is graded: this one, the module's and the exercise's.

Inputs
    * They are valid and not empty, unless the exercise says otherwise. You need not check them.
    * A vector is a list of floats. `X` and `W` are lists of rows, and need not be square. `n` is
      the number of rows: anything from 1 to several hundred. Rows and values may repeat.
    * A number is 0, or between 1e-6 and 1e8 in size, of either sign.
    * Binary labels are 0 and 1, and 1 is the positive class. Multinomial labels run from 0 to
      K - 1, with K >= 2. kNN labels are all ints or all strings, of any number of classes.
      A class may be missing from `y` whenever the answer still exists.
    * No check hinges on rounding. When a comparison decides the answer, its two sides either
      differ by at least 1e-6 (relative) or are exactly equal in floating point, under every
      usual form of the formula (a constant column's mean is exact, too). Exact ties do occur, so
      mind the difference between > and >=. No input makes a formula, as its docstring writes it,
      lose more digits than the tolerance below allows.

Answers
    * Only behaviour counts, and every answer that the docstring allows is accepted. Where it says
      "any", break ties as you like, even at random.
    * A number must be within 1e-6 of the true value, relative or absolute. So do not round: the
      examples round only for display. A threshold or k that you return must equal a candidate.
    * A tuple does for a list and a list for a tuple; likewise sets and frozensets; likewise bools,
      ints and floats that are equal. A subclass (namedtuple, Counter) does for its base.
      A range, a generator or a set does not do for a list.
    * Leave your arguments unchanged, the rows inside them included. You may return an argument.
    * Keep no state between calls. An answer must be right whatever was called before, and
      whatever the caller has since done to earlier arguments and answers.

Exercises marked "Stable"
    They must also be right when a model's score (z, w.x, an entry of `scores`) is as large as
    +1000 or -1000. That is a check of its own, worth less than half of the exercise's points.
    In all other checks, a score that the formula exponentiates lies between -15 and 15.

Exercises marked "Fit"
    Any method will do. On every training row, your weights must give a score within 0.01 of the
    score that the best weights give. The inputs are easy: at most 16 rows, 1 to 3 linearly
    independent columns, features in [-1, 1], and a finite optimum. 500 steps of plain gradient
    descent from all zeros, at the learning rate that the exercise names, come within 0.001.

Points
    * Right on ordinary inputs: 60%. The other checks, such as ties and huge values, share the rest.
    * Wrong on them: by default, half if one slip (a factor, a sign, an order, rounding) or one or
      two small changes explain it, and 30% for a known mistake or if most cases are right.

Time
    By default an exercise has 2 seconds of CPU time, and all its calls share them: 250 to 500
    calls, or 1,000 to the methods of `KNNClassifier`. An exercise that fits a model has 15 seconds
    for 35 to 55 fits, unless it says otherwise. Aim for under 2 ms a call and 0.25 s a fit.
    Plain loops need at most a twentieth of the time, or a fifth in `tables`.

Your files
    * By default, use the standard library and your own files, and nothing else (no numpy).
    * Build on your earlier answers. These all work when you are graded:
      `from .logistic import sigmoid`, `from assignments.logistic import sigmoid`,
      `from logistic import sigmoid` and `import logistic`. With the first, run a file of
      yours as `python -m assignments.linear`.
    * Prints, helper functions, helper files and top-level code cost no points.
"""
