"""The exercises of `knn`."""

MODULES = ["definitions"]
