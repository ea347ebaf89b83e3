"""`grader review`: the staff's pages with forms, served to one person on this machine."""
