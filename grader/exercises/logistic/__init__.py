"""The exercises of `logistic`."""

MODULES = ["definitions"]
