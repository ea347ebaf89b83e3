"""Autograders for hosted platforms: what goes into each bundle, and what runs there."""
