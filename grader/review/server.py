"""The web server, and who gets in.

The key is part of the address. A cookie would also go to every other port of 127.0.0.1.
Attachments have a key of their own, since a document can read its address.
"""

import logging
import re
import secrets
import threading
from typing import Any
from urllib.parse import quote

from flask import Flask, Response, abort, g, request, send_file
from werkzeug.serving import make_server

from grader.classroom.names import one_line
from grader.errors import GraderFault, UsageError
from grader.review.desk import ClassDesk
from grader.review.editing import ENTRIES, TomlEdit
from grader.review.pages import Pages
from grader.review.tasks import Queue
from grader.storage import digest

_LONGEST_COMMENT = 2000
_FOR_PAGES = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{}'; connect-src 'self'; "
    "img-src 'self' data:; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
# `sandbox` gives a document an origin of its own, and no scripts, even in a tab by itself.
_FOR_FILES = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_PLACE = re.compile(r"^.*overrides\.toml: (override|group) \d+: ")  # the form shows which entry
_STALE = " Decisions have changed since this page was loaded. Reload it: what you typed stays."
_NEW_WORK = "New work was graded since this page was loaded. Reload it: what you typed stays."
_TROUBLE = (UsageError, GraderFault, OSError)


class Site:
    def __init__(self, desk: ClassDesk) -> None:
        self._desk, self._queue, self._turn = desk, Queue(desk), threading.Lock()
        self._key, self._files_key = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.app = app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = 1 << 20
        app.before_request(self._admit)
        app.after_request(self._guard)
        app.get("/<key>/", defaults={"path": "index"}, endpoint="top")(self._page)
        app.get("/<key>/<path:path>.html")(self._page)
        app.get("/<key>/files/<content>/<name>")(self._file)
        app.post("/<key>/edit")(self._edit)
        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # each line would hold the key
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self._host = f"127.0.0.1:{self.server.port}"
        self.address = f"http://{self._host}/{self._key}/"

    def _admit(self) -> None:
        g.nonce, origin = secrets.token_urlsafe(), f"http://{self._host}"
        key = self._files_key if request.endpoint == "_file" else self._key
        has_key = secrets.compare_digest(request.path.split("/")[1].encode(), key.encode())
        is_ours = request.headers.get("Host") == self._host and request.origin in (None, origin)
        if not (has_key and is_ours):
            abort(403, "Open the address that `grader review` printed, exactly as it stands.")

    def _guard(self, response: Response) -> Response:
        policy = _FOR_FILES if request.endpoint == "_file" else _FOR_PAGES.format(g.nonce)
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cache-Control"] = "no-store"
        return response

    def _page(self, key: str, path: str) -> str | Response:
        query = "".join(f"?{k}={quote(v, '')}" for k, v in request.args.items())
        url = f"{quote(path)}.html{query}"
        with self._turn:
            try:
                self._desk.refresh()
                self._queue.update()
                places = f"/{key}/", f"/{self._files_key}/files/", g.nonce, url
                folder, _, name = path.rpartition("/")
                return Pages(self._desk, self._queue, *places, request.args).page(folder, name)
            except _TROUBLE as error:
                return Response(f"{error}\n\nThen reload this page.", 409, mimetype="text/plain")
            except LookupError:
                abort(404)

    def _file(self, key: str, content: str, name: str) -> Response:
        pieces = (piece for case in self._desk.cases for piece in case.graded.written)
        kind = next((each.kind for each in pieces if each.key == content), "") or abort(404)
        return send_file(self._desk.results.kept(content).resolve(), kind, download_name=name)

    def _edit(self, key: str) -> tuple[dict[str, Any], int]:
        """Say what an edit would do. It is saved only if that was seen, or is plain: one student,
        who loses nothing."""
        asked, desk = request.get_json(), self._desk
        if not isinstance(asked, dict):
            abort(400)
        with self._turn:
            try:
                edit = _edit_in(asked)
                with desk.locked():
                    if asked.get("work", desk.work_version) != desk.work_version:
                        raise UsageError(_NEW_WORK)  # a score must not pass to work that nobody saw
                    effects, outcome = desk.effects(edit)
                    facts = [(e.student, e.before[:3], e.after[:3], e.rows) for e in effects]
                    seen = digest(ascii(facts))
                    is_plain = len(effects) <= 1 and not any(each.lowers for each in effects)
                    if saved := bool(asked.get("save")) and (is_plain or asked.get("seen") == seen):
                        desk.save(edit, outcome, bool(asked.get("undo")))
            except _TROUBLE as error:
                is_stale = asked.get("version", desk.version) != desk.version
                return {"error": _PLACE.sub("", str(error)) + _STALE * is_stale}, 409
            html = desk.publisher.page("effects", effects=effects)
            return {"html": html, "seen": seen, "saved": saved}, 200


def _edit_in(asked: dict[str, Any]) -> TomlEdit:
    """The fields' values are checked as those of a hand-written entry are."""
    edit = TomlEdit(asked.get("kind", ""), asked.get("old"), asked.get("new"))
    sides = [side for side in (edit.old, edit.new) if side is not None]
    if edit.kind not in (*ENTRIES, "accept", "use", "row") or not sides:
        abort(400)
    for side in sides:
        if not isinstance(side, dict) or None in side.values() or not side:
            abort(400)
    for name in {"reason", "comment"}.intersection(new := edit.new or {}):
        new[name] = one_line(str(new[name]), _LONGEST_COMMENT)
        if len(new[name]) > _LONGEST_COMMENT:
            raise UsageError(f"A comment can have at most {_LONGEST_COMMENT:,} characters.")
    return edit
