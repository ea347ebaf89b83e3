"""Untrusted submissions: read their files safely, and find which file stands for which module."""
