"""Single key presses, without Enter."""

import contextlib
import os
import re
import signal
import sys
from collections.abc import Iterator

# What an arrow or a function key sends. Home ends in H, and F2 in Q.
_SPECIAL_KEY = re.compile(r"\x1b[\[O][\d;]*[A-Za-z~]")


def _typed() -> Iterator[str]:
    with contextlib.suppress(OSError):
        while keys := os.read(0, 1024):
            yield from _SPECIAL_KEY.sub("", keys.decode("latin-1"))


if sys.platform == "win32":
    import msvcrt

    def pressed() -> Iterator[str]:
        """Each character that is typed, or that comes down a pipe."""
        if not os.isatty(0):
            yield from _typed()
            return
        while True:
            key = msvcrt.getwch()
            if key in "\x00\xe0":  # an arrow or a function key, whose second half is a letter
                msvcrt.getwch()
            else:
                yield key

    @contextlib.contextmanager
    def unbuffered() -> Iterator[None]:
        yield

else:
    import termios
    import tty

    def pressed() -> Iterator[str]:
        """Each character of the standard input, until it ends."""
        return _typed()

    @contextlib.contextmanager
    def unbuffered() -> Iterator[None]:
        if not os.isatty(0):
            yield
            return
        before = termios.tcgetattr(0)
        tty.setcbreak(0)
        signal.signal(signal.SIGCONT, lambda *_: tty.setcbreak(0))  # back from Ctrl-Z
        try:
            yield
        finally:
            signal.signal(signal.SIGCONT, signal.SIG_DFL)
            with contextlib.suppress(termios.error):  # the terminal may be gone
                termios.tcsetattr(0, termios.TCSADRAIN, before)
