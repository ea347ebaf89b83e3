"""The grader's side of the process boundary: start workers, and hold them to their limits."""
