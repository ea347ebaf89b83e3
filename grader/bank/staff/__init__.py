"""Building a bank, which needs the solutions and Hypothesis. A kit lacks this package."""
