"""Hypothesis strategies for inputs, and the rules that say whether an input is fair."""
