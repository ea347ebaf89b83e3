"""Does one bug cost one exercise? Break each prerequisite alone, and list what else loses points.

    python -m benchmarks.one_bug [--solutions plain_loops] [--break sigmoid] [--only classifiers]

The solutions are the model-written right ones in tests/submissions.
"""

import argparse
import ast
from itertools import product

from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
from grader.submission.files import Files
from tests.submissions.samples import RIGHT, SUBMISSIONS

BODIES = {"constant": "return 0.25", "unwritten": "raise NotImplementedError"}


def defines(statement, name):
    targets = getattr(statement, "targets", [])
    names = [node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)]
    return getattr(statement, "name", None) == name or name in names


def broken(solution, exercise, body):
    """The function is replaced where it stands, so that aliases of it break too."""
    files = {path.name: path.read_bytes() for path in (SUBMISSIONS / solution).glob("*.py")}
    tree = ast.parse(files[f"{exercise.module}.py"])
    places = [i for i, statement in enumerate(tree.body) if defines(statement, exercise.name)]
    after = places[-1] + 1 if places else len(tree.body)
    tree.body[after:after] = ast.parse(f"def {exercise.name}(*args, **kwargs): {body}").body
    return Files.of(files | {f"{exercise.module}.py": ast.unparse(tree).encode()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", nargs="+", default=RIGHT)
    parser.add_argument("--break", nargs="+", dest="targets", help="default: every prerequisite")
    parser.add_argument("--only", nargs="+", default=[], help="the exercises to grade")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    course = Course(SUBMISSIONS, only=options.only)
    needed = {need for exercise in course.exercises.values() for need in exercise.needs}
    names = options.targets or [each for each in course.exercises if each in needed]
    targets = [exercise for name in names for exercise in course.find(name)]
    runs = list(product(options.solutions, targets, BODIES))
    costly = credited = 0
    with Runner(Banks(course, options.seed)) as runner:
        for solution, target, how in runs:
            report = runner.grade(broken(solution, target, BODIES[how]))
            others = [result for result in report.exercises if result.id != target.id]
            credited += sum(result.credited and result.status == "passed" for result in others)
            if lost := [f"{r.id} ({r.score})" for r in others if r.status != "passed"]:
                costly += 1
                print(f"{solution}, {target.id} {how}: {', '.join(lost)}", flush=True)
    print(f"{len(runs)} runs on {len(targets)} exercises: {costly} cost another exercise points.")
    print(f"Substitutes saved an exercise {credited} times.")


if __name__ == "__main__":
    main()
