"""The estimators that `reference` exports, built on the course's functions.

No solution imports this package: the solutions also run without it, in the grader's sandbox.
"""
