"""With `arrays = true`, numpy code passes, and so does code that was written for lists."""

import pytest

from tests.submissions.samples import answered

SIGMOID = "def sigmoid(z): return np.exp(-np.logaddexp(0, -z))\n"
GRADIENT = "def nll_gradient(w, X, y): return X.T @ (sigmoid(X @ w) - y)\n"


@pytest.fixture(scope="module")
def arrays(open_runner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "course.toml").write_text("arrays = true")
    with open_runner(folder, search=False) as runner:
        yield runner


def grade(runner, name, text):
    module = runner.course.find_one(name).module
    return runner.check({f"{module}.py": text}, name).exercises[0]


@pytest.mark.parametrize("sigmoid", [SIGMOID, "def sigmoid(z): return 0 * z\n"])
@pytest.mark.parametrize(
    "call",
    [
        "sigmoid(X @ w)",
        "sigmoid(z=X @ w)",
        "sigmoid((X @ w)[:, None])[:, 0]",
        "np.array([sigmoid(z) for z in X @ w])",
    ],
)
def test_matrix_code_passes_over_a_right_or_substituted_helper(arrays, sigmoid, call):
    text = f"import numpy as np\n{sigmoid}{GRADIENT.replace('sigmoid(X @ w)', call)}"
    assert grade(arrays, "nll_gradient", text).score == 10
    assert grade(arrays, "nll_gradient", text.replace("- y", "+ y")).score <= 5


def test_a_substitute_for_one_row_takes_a_table(arrays):
    text = "import numpy\ndef predict_proba(w, x): return 0 * (x @ w)\n"
    text += GRADIENT.replace("sigmoid(X @ w)", "predict_proba(w, X)")
    assert grade(arrays, "nll_gradient", text).score == 10


def test_a_callback_gives_arrays(arrays):
    [exercise] = arrays.course.find("gradient_descent")
    gradient, start, rate, steps = exercise.parameters
    text = f"""import numpy
def gradient_descent({", ".join(exercise.parameters)}):
    w = {start}.copy()
    for _ in range({steps}):
        w = w - {rate} * {gradient}(w)
    return w
"""
    assert grade(arrays, "gradient_descent", text).score == 10
    failure = grade(arrays, "gradient_descent", text.replace("w - ", "w + ")).failures[0]
    *above, call = failure.call.splitlines()
    namespace = {}
    exec("\n".join(["import math", text.replace("w - ", "w + "), *above]), namespace)
    assert list(eval(call, namespace)) == pytest.approx(eval(failure.got), rel=1e-4)


TOTAL = "def total(xs):\n    {}\n    return float(sum(xs))\n"
LISTS = "st.lists(st.integers(-9, 9), min_size=1, max_size=5)"


def own_result(open_runner, own_course, options, line):
    definitions = f"EXERCISES = [Exercise(total, {options}, hints=['Add.'])]"
    with open_runner(own_course(TOTAL.format("pass"), definitions)) as runner:
        assert grade(runner, "total", TOTAL.format("pass")).score == 10
        return grade(runner, "total", TOTAL.format(line))


def test_an_exercise_that_is_written_for_arrays_is_not_tried_on_lists(open_runner, own_course):
    result = own_result(
        open_runner, own_course, f"inputs=st.tuples({LISTS}), arrays=True", "xs.index(xs[0])"
    )
    assert result.status == "failed" and result.score <= 5


def test_a_changed_keyword_argument_is_noticed(open_runner, own_course):
    result = own_result(open_runner, own_course, f"inputs=st.builds(Call, xs={LISTS})", "xs.sort()")
    assert 0 < result.score < 10 and result.failures[-1].got == "`xs` was changed"


@pytest.mark.parametrize("heading", ["", "import numpy\n"])
def test_list_idioms_pass(arrays, heading):
    text = "def add_bias(X):\n    return [row + [1.0] for row in X] if X else []"
    assert grade(arrays, "add_bias", heading + text).score == 10


def test_plain_loops_pass(arrays, root):
    ids = [key for key in answered(arrays.course) if arrays.course.exercises[key].cpu_seconds <= 2]
    report = arrays.check(root / "tests/submissions/plain_loops", *ids)
    assert report.score == 10 * len(ids) >= 500


def test_a_changed_array_is_noticed(arrays):
    text = "import numpy as np\ndef l1_distance(a, b):\n"
    text += "    a = np.asarray(a)\n    a -= b\n    return abs(a).sum()"
    result = grade(arrays, "l1_distance", text)
    assert result.failures[-1].kind == "changed" and 0 < result.score < 10


@pytest.mark.parametrize("body", ["(a - b).sum()", "sum(x - y for x, y in zip(a + [], b))"])
def test_the_call_that_is_shown_repeats_the_wrong_answer(arrays, body):
    text = f"def l1_distance(a, b): return {body}\n"
    failure = grade(arrays, "l1_distance", text).failures[0]
    *above, call = failure.call.splitlines()
    namespace = {}
    exec("\n".join([text, *above]), namespace)
    assert eval(call, namespace) == pytest.approx(float(failure.got))
