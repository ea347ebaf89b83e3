"""The exercises of `claims`."""

MODULES = ["definitions"]
