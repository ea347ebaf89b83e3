"""`grader solution`: the model answer beside the student's, once theirs passes."""

import shutil
import sys
from argparse import Namespace

from grader.commands.check import course_and_submission
from grader.commands.staff.model_answer import model_answer, own_answer, side_by_side
from grader.course.banks import Banks
from grader.errors import UsageError
from grader.kit.work import files_at
from grader.runner import Runner
from grader.views.reader import at_the_keyboard
from grader.views.terminal import building_progress, paint_for, show_slow
from grader.views.text import result_text


def run(arguments: Namespace) -> int:
    course, path = course_and_submission(arguments)
    exercise = course.find_one(arguments.id)
    if course.is_packed:
        raise UsageError("This copy holds no solutions; that needs the full course.")
    files = files_at(path)
    with Runner(Banks(course)) as runner:
        report = runner.grade(files, [exercise], on_building=building_progress(), on_slow=show_slow)
        layout = runner.best_program(files, exercise).layout
    [result] = report.redacted().exercises
    paint = paint_for(sys.stdout)
    if result.status != "passed":
        print(result_text(result, at_the_keyboard(), paint), end="\n\n")
        print(f"The model answer is shown once your {exercise.name} passes.")
        return report.exit_code
    own = own_answer(layout.files[layout.home(exercise.module, exercise.name)], exercise)
    model = model_answer(course, exercise)
    width = shutil.get_terminal_size().columns - 1
    print(*side_by_side({"Yours": own, "The model answer": model}, width, paint), sep="\n")
    return 0
