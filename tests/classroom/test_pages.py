"""Both pages in a real browser."""

import shutil
import sys

import pytest

from grader.cli import main
from grader.failure import Failure, Kind, Note, Problem
from grader.report import Report, Result
from grader.views.html import report_page
from grader.worker.location import Location
from tests.classroom.tour import COMMENT, PDF, PLOT, SCRIPT, notebook, serving, tour

HOSTILE = "<img src=x onerror=alert(1)>\"'#?%41"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    surprises = []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda what: surprises.append(what))
    page.on("request", lambda r: r.is_navigation_request() or surprises.append(r.url))
    yield page
    page.close()
    assert not surprises


def test_a_students_text_stays_text(page):
    text = f"</pre></title><script>alert(1)</script>`{HOSTILE}`"
    curves = {"axes": [text, text], "expected": [[0, 0]], "got": [[1e308, -1e308], [5, -3]]}
    where, notes = Location(text), [Note("used", (text, text))]
    failure = Failure(
        Kind.RAISED, *[text] * 6, where, text, diagnosis=text, printed=text, curves=curves
    )
    result = Result("a.b", "failed", 10, failures=[failure], notes=notes)
    page.set_content(report_page(Report([result], problems=[Problem(where, text)], notes=notes)))
    assert page.locator("script, img").count() == 0
    assert page.locator("pre").all_inner_texts() == [text] * 5
    assert page.locator(".got circle:not(.ring)").count() == 1


def test_the_students_roc_curve_stands_beside_the_right_one(page, solution, root, tmp_path):
    with open(solution / "imbalance.py", "a") as file:
        file.write("\n_right = roc_curve\ndef roc_curve(*a): return _right(*a)[1:]\n")
    path = tmp_path / "report.html"
    options = ["--only", "roc_curve", "--course", root, "--html", path]
    assert main(list(map(str, ["check", solution, *options]))) == 1
    page.goto(path.as_uri())
    assert page.inner_text("#score") == "5 of 10"
    got, right = (
        page.get_attribute(f".{side} polyline", "points").split() for side in ("got", "expected")
    )
    assert (right[0], right[1:]) == ("0.0,200.0", got)
    first, second = (each.bounding_box() for each in page.locator("svg").all())
    assert first["y"] == second["y"]
    assert "false positive rate" in page.text_content("svg")


@pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
def test_the_class_page(page, room):
    odd = "def steps(n): return [(n % {}, 7)]  # </pre><img src=x onerror=alert(1)>\n"
    room.hand_in(HOSTILE, "def double(x): return x * x")
    room.hand_in("b", odd.format(3) + "def double(x): return x ** 2")
    room.hand_in("c", odd.format(3))
    room.hand_in("d", "def steps(n): return 1 / 0")
    room.hand_in("José")
    room.hand_in("f")
    (room.work / "a.zip").touch()
    room.settings("[points]\nsteps = 100")
    room.decide('[[override]]\nstudent = "f"\nexercise = "steps"\nscore = 0\nreason = "No."')
    room.grade()
    index = (room.out / "index.html").as_uri()
    page.goto(index)

    def texts(selector):
        return page.locator(selector).all_text_contents()

    assert texts("#distribution b") == ["1", "3", *"0000000", "1", "1"]
    assert texts(".rate > span:first-child") == ["sums.steps", "sums.double", "sums.quadruple"]
    assert texts(".rate b") == ["33%", "67%", "100%"]
    assert texts(".mistake .count") == ["2", "2", "1"]
    assert texts("#attention a") == ["a"]
    assert "1 item" in texts("#attention h2 span")
    scores = ["10", "20", "20", "20", "110", "120"]
    for order in (scores, scores[::-1]):
        page.click("th:has-text('Score')")
        assert texts("tbody td:nth-child(3)") == [*order, ""]
    page.fill("#find", "jose")
    page.click("tbody tr:visible a")
    page.go_back()
    assert texts("tbody tr:visible a") == ["José"]
    assert texts("[aria-sort=descending]") == ["Score"]
    page.fill("#find", "IMG")
    page.click("tbody tr:visible a")
    page.click("text=What the student gets")
    assert (page.inner_text("h1"), page.inner_text("#score")) == (HOSTILE, "110 of 120")
    assert page.locator("img").count() == 0
    page.click("a.chip.failed")
    assert "This is the square." in page.inner_text(":target")

    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(index)
        for link in (".rate", ".sample a", None):
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("img").count() == 0
            if link:
                page.locator(link).first.click()
        assert odd.format(3).strip() in page.inner_text(":target .code mark")
        assert odd.format(3).strip() in page.inner_text("#code")

    # Nothing is cut off or scrolls inside the class page, on a phone or on paper.
    page.goto(index)
    scrolling = "all => all.filter(each => getComputedStyle(each).overflowY == 'auto').length"
    for width, media in ((390, "screen"), (1280, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.locator("main *").evaluate_all(scrolling) == 0
        assert page.locator("td[title=steps]:visible").count() == 4


def class_to_review(room):
    long = "def steps(n):\n" + "".join(f"    value_{i} = n + {i}\n" for i in range(40))
    for name, extra in {
        "a": "def double(x): return x * x",
        "b": "def double(x): return x ** 2",
        HOSTILE: f"{long}    return 1  # {SCRIPT}",
        "copy": f"{long}    return 1",
    }.items():
        room.hand_in(name, extra)
    (room.work / "b/essay.ipynb").write_text(notebook(SCRIPT))
    for name, text in {"a.md": SCRIPT, "b.html": SCRIPT, "c.svg": PLOT, "d.png": SCRIPT}.items():
        (room.work / "a" / name).write_text(text)
    (room.work / "copy/essay.pdf").write_bytes(PDF)
    (room.work / "renamed.py.txt").write_text(room.right)
    (room.work / "torn.zip").touch()
    room.settings("manual = { 'Q1.2 <i>' = 5 }")
    rows = [f"{name.title()} Doe,{n},{name}," for n, name in enumerate(["a", "b", "copy"], 1)]
    rows = [f"{SCRIPT},9,z,", *rows, "Ren,4,renamed,", "Tor,5,torn,"]
    room.grade(*room.gradebook("\n".join(["Student,ID,SIS Login ID,HW (1)", *rows])))


@pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
@pytest.mark.long
def test_a_class_is_reviewed_by_clicking(browser, room):
    class_to_review(room)
    width = 390  # benchmarks/pages.py takes the same tour at 1,280 too
    page, surprises = browser.new_page(viewport={"width": width, "height": 800}), []
    for event in ("dialog", "pageerror"):
        page.on(event, lambda what: surprises.append(what))

    def look(name):
        assert page.evaluate("document.documentElement.scrollWidth") == width, name
        assert not page.locator("img[onerror], script:not([nonce])").count(), name

    with serving(room.out) as site:
        tour(page, site.address, look)
        page.goto(site.address + "staff/written/a.html?question=Q1.2%20%3Ci%3E")
        assert page.inner_text(".text") == SCRIPT
        for url in page.locator("#answer .file a").evaluate_all("all => all.map(a => a.href)"):
            page.goto(url)  # as if opened in a tab of its own
            assert site.address not in url and page.evaluate("origin") == "null"
    page.close()
    assert not surprises
    clicked = room.published()
    assert COMMENT in room.rows["a"]["note"] and room.scores["renamed"] == "30"
    assert (room.scores["a"], room.scores["torn"]) == ("27.5", "12.5")
    assert "Ran code for 0" in room.grade().out
    assert room.published() == clicked


@pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
def test_a_second_tab_overwrites_nothing_and_keeps_what_was_typed(browser, room):
    room.hand_in("a", "def double(x): return x * x")
    room.grade()
    one, other = browser.new_page(), browser.new_page()
    with serving(room.out) as site:
        for page, text in ((one, "First."), (other, "Second.")):
            page.goto(f"{site.address}staff/exercises/sums.double.html")
            page.fill("textarea", text)
        with one.expect_navigation():
            one.press("textarea", "Enter")
        other.press("textarea", "Enter")
        assert "Reload it" in other.inner_text(".refused")
        other.reload()
        assert "First." in other.inner_text(".banner")
        assert other.input_value("textarea") == "Second."
    one.close()
    other.close()
    assert "First." in room.published()["a.html"]


@pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
def test_the_table_finds_people_as_they_are_known_and_keeps_its_place(page, room):
    (room.work / "hansensøren_4711_901_sums.py").write_text(room.right)
    for number in range(1, 40):
        (room.work / f"roe{number}_{number}_{9000 + number}_work.zip").touch()
    room.grade(*room.gradebook('Student,ID,HW (1)\n"Hansen, Søren",4711,\n'))
    page.goto((room.out / "index.html").as_uri())
    for wanted in ("hansen ", "Søren Hansen", "hansen soren", "Hansen, Søren", "4711"):
        page.fill("#find", wanted)
        assert page.locator("tbody tr:visible a").all_inner_texts() == ["Hansen, Søren"]
    page.fill("#find", "")
    page.locator("tbody a").last.click()
    page.go_back()
    assert page.evaluate("document.querySelector('.scroll').scrollTop") > 100
    page.add_style_tag(content="body { font-family: 'DejaVu Sans' }")
    assert page.inner_text(".rate b") == "100%"
    assert page.locator(".rate b").first.bounding_box()["height"] < 30
