"""Tests of a course itself: its cases, stubs, known mistakes and solutions."""
