"""The exercises of `classifiers`."""

MODULES = ["definitions"]
