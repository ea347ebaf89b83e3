"""The autograder. `grader.exercises` is the course; the rest knows no machine learning."""

__version__ = "0.2.0"
