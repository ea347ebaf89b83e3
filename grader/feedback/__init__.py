"""Explain a failure, from the student's own code. Nothing here can change points."""
