"""The exercises of `imbalance`."""

MODULES = ["definitions"]
