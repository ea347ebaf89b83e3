"""The exercises of `linear`."""

MODULES = ["definitions"]
