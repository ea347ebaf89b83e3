"""Reading and packing a course's own files. A kit lacks this package."""
