"""A kit on a student's machine: opening it, updating it, and keeping the work in it safe."""
