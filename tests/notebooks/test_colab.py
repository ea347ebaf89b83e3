"""A student with only Colab, on an imitation of it and a server on 127.0.0.1."""

import json
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import pytest

from tests.notebooks.filling import PLAIN_LOOPS, fill
from tests.submissions.samples import METRICS

# As in Colab's source: `upload` returns the bytes by the name that the student's file had, and
# `blocking_request` returns the front end's reply, or None if there is none in time.
COLAB = """
import json, pathlib, sys, types
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.reply = None
sys.modules["google.colab.files"] = types.SimpleNamespace(
    upload=lambda: {pathlib.Path(each).name: pathlib.Path(each).read_bytes() for each in %r}
)
sys.modules["google.colab._message"] = types.SimpleNamespace(
    blocking_request=lambda request_type, request="", timeout_sec=5, parent=None: (
        colab.reply if request_type == "get_ipynb" else None
    )
)
"""
NOT_A_ZIP, ASKED = "That is not the kit's zip.", "Choose the kit's zip"


@pytest.fixture(scope="module")
def archive(fresh_kit):
    return fresh_kit.with_name(f"{fresh_kit.name}.zip")


@pytest.fixture
def notebook(fresh_kit):
    """As the student takes it out of the zip that lies beside the kit's."""
    with zipfile.ZipFile(fresh_kit.with_name(f"{fresh_kit.name}-notebooks.zip")) as opened:
        [name] = [name for name in opened.namelist() if name.endswith("/metrics.ipynb")]
        return nbformat.reads(opened.read(name).decode(), as_version=4)


@pytest.fixture(scope="module")
def server(archive):
    pages = {"/files/2/download": archive.read_bytes(), "/login/kit.zip": b"<html>Log in</html>"}
    pages["/cut/kit.zip"] = archive.read_bytes()[:5000]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path.partition("?")[0])
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(page or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def start(notebook, tmp_path, monkeypatch):
    """Runs the first cell twice, on Python alone, and returns all that was printed."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(address, *uploads):
        cell = notebook.cells[0].source.replace('KIT = ""', f"KIT = {json.dumps(str(address))}")
        program = f"{COLAB % [*map(str, uploads)]}\nget_ipython = None\n{cell}\n{cell}"
        (content := tmp_path / "content").mkdir()
        command = [sys.executable, "-I", "-S", "-c", f"{program}\nprint(check('accuracy'))"]
        done = subprocess.run(command, cwd=content, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("source", ["url", "path", "git", "folder"])
def test_the_first_cell_fetches_the_kit(source, start, server, archive, fresh_kit, tmp_path):
    address = archive if source == "path" else f"{server}/files/2/download?verifier={'x' * 300}"
    if source in ("folder", "git"):
        address = shutil.copytree(fresh_kit, tmp_path / "drive")
    if source == "git":
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.org"]
        for words in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Kit"]:
            subprocess.run(["git", *words], cwd=address, check=True)
        address = address.as_uri()
    assert start(address) == "accuracy: 0 of 10 points, to do\n"


@pytest.mark.parametrize(
    ("page", "why"), [("/login/kit.zip", NOT_A_ZIP), ("/cut/kit.zip", NOT_A_ZIP), ("/no", "404")]
)
def test_a_url_that_gives_no_kit_says_why_and_asks_for_the_zip(page, why, start, server, archive):
    said, asked, checked = start(server + page, archive).splitlines()
    assert why in said and ASKED in asked and checked == "accuracy: 0 of 10 points, to do"


def test_the_wrong_upload_is_refused(start, fresh_kit):
    said = start("", fresh_kit.with_name(f"{fresh_kit.name}-notebooks.zip")).splitlines()
    assert NOT_A_ZIP in said[1] and said[2].startswith("No kit was found.")


def test_from_the_two_zips_to_a_grade(notebook, archive, kernel_in, runner, tmp_path):
    assert any("File > Download > Download .ipynb" in cell.source for cell in notebook.cells)
    fill(notebook, PLAIN_LOOPS / "metrics.py")
    (content := tmp_path / "content").mkdir()
    kernel = kernel_in(content)
    kernel.run(f"exec({COLAB % [str(archive)]!r})")
    for cell in notebook.cells:
        if cell.cell_type == "code" and not cell.source.startswith(("%%", "check(")):
            kernel.run(cell.source, cell.id)
            assert not kernel.errors
    assert "Colab did not send" in kernel.run("check('metrics')")

    def check_and_download():
        path = tmp_path / "Copy of metrics.ipynb"
        nbformat.write(notebook, path)
        kernel.run(f"colab.reply = {{'ipynb': json.loads(open({str(path)!r}, 'rb').read())}}")
        return kernel.run("check('metrics')"), runner.check(path, *METRICS)

    said, report = check_and_download()
    assert "80 of 80 points" in said and "score the same" in said and report.score == 80
    notebook.cells = [cell for cell in notebook.cells if "def f1_score" not in cell.source]
    said, report = check_and_download()
    assert f"score {report.score} of 80" in said and report.score < 80
