"""The students' kit: its contents, the search for leaks, and the folder that it goes in."""
