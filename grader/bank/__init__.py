"""Case banks: drawn once with Hypothesis and the oracle, then replayed for every submission."""
