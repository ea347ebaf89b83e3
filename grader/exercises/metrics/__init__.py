"""The exercises of `metrics`."""

MODULES = ["definitions"]
