"""The student's loop: watching, hints, the debugger and the pytest view."""
