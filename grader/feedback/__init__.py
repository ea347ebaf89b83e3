"""Explain a failure, and say what it earns if it fails the main check."""
