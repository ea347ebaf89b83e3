"""Single key presses, without Enter."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

if sys.platform == "win32":
    import msvcrt

    def pressed() -> Iterator[str]:
        while True:
            yield msvcrt.getwch()

    @contextlib.contextmanager
    def unbuffered() -> Iterator[None]:
        yield

else:
    import termios
    import tty

    def pressed() -> Iterator[str]:
        """Each character of the standard input, until it ends."""
        with contextlib.suppress(OSError):
            while key := os.read(0, 1):
                yield key.decode("latin-1")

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
