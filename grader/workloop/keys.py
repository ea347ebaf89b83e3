"""Single key presses, without Enter."""

import contextlib
import os
import re
import signal
import sys
from collections.abc import Iterator

# What an arrow or a function key sends. Home ends in H, and F2 in Q.
_SPECIAL_KEY = re.compile(r"\x1b[\[O][\d;]*[A-Za-z~]")


def pressed() -> Iterator[str]:
    """Each character that is typed, or that comes down a pipe."""
    if sys.platform == "win32" and os.isatty(0):
        import msvcrt

        while key := msvcrt.getwch():
            if key in "\x00\xe0":  # an arrow or a function key, whose second half is a letter
                msvcrt.getwch()
            yield key
    with contextlib.suppress(OSError):
        while keys := os.read(0, 1024):
            yield from _SPECIAL_KEY.sub("", keys.decode("latin-1"))


@contextlib.contextmanager
def unbuffered() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if sys.platform != "win32" and os.isatty(0):
            import termios
            import tty

            undo.enter_context(contextlib.suppress(termios.error))  # the terminal may be gone
            undo.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            undo.callback(signal.signal, signal.SIGCONT, signal.SIG_DFL)
            signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(0))  # back from Ctrl-Z
            tty.setcbreak(0)
        yield
