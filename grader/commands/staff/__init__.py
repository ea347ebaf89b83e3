"""The commands that need the full course. A kit lacks this package."""
