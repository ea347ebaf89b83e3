"""Do each thing that `grader review` offers, in a browser. benchmarks/pages.py does so too."""

import base64
import contextlib
import json
import threading

from grader.review.desk import ClassDesk
from grader.review.server import Site

COMMENT = 'Say "twice", not <b>squared</b> \\ é'
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
PLOT = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="320" height="160" onload="alert(3)">'
    '<path d="M10 10V150H310M10 150Q30 20 310 10" fill="none" stroke="navy"/></svg>'
)
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources"
    b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
    b"4 0 obj<</Length 59>>stream\nBT /F 16 Tf 30 150 Td (Accuracy hides the rare class.) Tj ET\n"
    b"endstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
)


def notebook(prose, code="x = 1"):
    plots = [{"image/svg+xml": PLOT}, {"image/png": base64.b64encode(PIXEL).decode()}]
    outputs = [{"data": each} for each in (*plots, {"text/html": SCRIPT})]
    cells = [
        {"cell_type": "markdown", "source": "Why can a high accuracy mislead?"},
        {"cell_type": "markdown", "source": prose},
        {"cell_type": "code", "source": code, "outputs": outputs},
    ]
    return json.dumps({"nbformat": 4, "cells": cells})


@contextlib.contextmanager
def serving(results):
    site = Site(ClassDesk(results))
    thread = threading.Thread(target=site.server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield site
    finally:
        site.server.shutdown()
        thread.join()


def tour(page, address, look):
    """The class needs a file to choose, a row to match, an unreadable upload, a written question,
    and a copy. `look(name)` is called at each page that is worth a look."""

    def leads_on(action, *arguments):
        with page.expect_navigation():
            action(*arguments)

    def save(form):
        form.locator(".effect p").first.wait_for()
        leads_on(form.locator(".main").click)

    def left():
        return int(page.inner_text("#left b"))

    page.goto(address)
    look("class")
    leads_on(page.click, "#left")
    look("todo")
    leads_on(page.keyboard.press, "n")
    settled = set()
    while page.inner_text("#stage").startswith("Doubts"):
        form, before = page.locator("form.edit:visible").first, left()
        kind = form.get_attribute("data-kind")
        if kind == "override":
            form.locator("[name=points]").fill("12.5")
            form.locator("textarea").fill("Sent by mail.")
        else:
            form.locator("[type=radio], [type=checkbox]").first.check()
        form.locator(".effect p").first.wait_for()
        look(f"doubt-{kind}")
        save(form)
        assert left() != before or kind == "choice"  # the chosen file can hold a new mistake
        settled.add(kind)
    assert settled == {"choice", "row", "override"}

    page.goto(address)
    leads_on(page.locator(".mistake").first.click)
    form = page.locator(":target form")
    form.locator("textarea").fill(COMMENT)
    form.locator("[name=how]").select_option("score")
    form.locator("[name=points]").fill("4")
    form.locator(".effect:has-text('→')").wait_for(state="attached")
    look("group")
    save(form)
    assert COMMENT in page.inner_text(":target .banner")
    leads_on(page.locator(":target .sample a").first.click)
    page.click("#any summary")
    form = page.locator("#any form")
    form.locator("[name=how]").select_option("add")
    form.locator("[name=points]").fill("-2")
    form.locator("textarea").fill("Late.")
    form.locator(".lowered").wait_for()
    look("student")
    score = page.inner_text("#score")
    save(form)
    assert page.inner_text("#score") != score
    leads_on(page.click, "#last button")
    assert page.inner_text("#score") == score

    page.goto(f"{address}todo.html")
    leads_on(page.locator(".stage .button").last.click)
    first, before = page.url, left()
    page.keyboard.type("3.5")
    page.keyboard.press("Tab")
    page.keyboard.type("Name the rare class.")
    leads_on(page.keyboard.press, "Enter")
    page.keyboard.press("Alt+1")
    page.locator(".effect p").first.wait_for()
    look("written")
    leads_on(page.keyboard.press, "Enter")
    look("written-document")
    assert left() == before - 2
    for _ in range(2):
        leads_on(page.keyboard.press, "p")
    assert (page.url, page.input_value("[name=points]")) == (first, "3.5")

    page.goto(address)
    page.evaluate("document.querySelector('#notes details').open = true")
    leads_on(page.locator("text=Side by side").first.click)
    one, other = (page.locator("#lines pre").nth(each).bounding_box() for each in (0, 1))
    assert one["y"] == other["y"] and one["x"] < other["x"]
    look("compare")
    page.goto(f"{address}decisions.html")
    look("decisions")
