"""The autograder. `grader.exercises` is the course; the rest knows no machine learning."""

__version__ = "0.3.0"

TYPE_CHECKING = False  # importing `typing` would cost more than all the rest of this file
if TYPE_CHECKING:
    from grader.notebook.checking import check as check
    from grader.notebook.checking import hint as hint
else:

    def __getattr__(name: str) -> object:
        if name not in ("check", "hint"):
            raise AttributeError(f"module 'grader' has no attribute {name!r}")
        from importlib import import_module

        checking = import_module("grader.notebook.checking")
        checking.start()
        return getattr(checking, name)
