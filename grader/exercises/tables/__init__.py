"""The exercises of `tables`."""

MODULES = ["definitions"]
