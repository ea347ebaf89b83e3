"""Case banks: drawn once with Hypothesis and the solution, then replayed for every submission."""
