"""`grader solution`: the model answer beside the student's, once theirs passes."""

from argparse import Namespace

_GAP = "  |  "


def run(arguments: Namespace) -> int:
    return 0
