"""The exercises of `selection`."""

MODULES = ["definitions"]
