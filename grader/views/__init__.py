"""Views of a report. None of them grades, and each keeps students' text as text."""
