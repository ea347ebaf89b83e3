"""Look into a student's failing code: watch it run, and try small edits of it.

No worker imports this when it starts. The grader sends it, compiled, with the first request that
needs it. Like every worker, this one gets no expected answers: the grader judges each edit.
"""
