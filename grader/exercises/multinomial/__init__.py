"""The exercises of `multinomial`."""

MODULES = ["definitions"]
