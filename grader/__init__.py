"""The autograder. `grader.exercises` is the course; the rest knows no machine learning."""
