"""`grader review`: serve a class's pages, with forms, until stopped."""

import contextlib
import threading
import webbrowser
from argparse import Namespace

from grader.review.desk import ClassDesk
from grader.review.server import Site
from grader.storage import write_atomically


def run(arguments: Namespace) -> int:
    desk = ClassDesk(arguments.results)
    site = Site(desk)
    print(
        f"Open {site.address}\nIt holds the key, so keep it to yourself. Ctrl-C stops.", flush=True
    )
    if not arguments.no_browser:
        # Through a file, since other users of this machine can read a browser's command line.
        path = desk.results.private.resolve() / "open.html"
        write_atomically(path, f'<meta http-equiv="refresh" content="0; {site.address}">', 0o600)
        threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        site.server.serve_forever()
    return 0
