"""The exercises of `distances`."""

MODULES = ["definitions"]
