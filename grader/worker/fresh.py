"""A worker in an interpreter of its own, where there is no fork. The kernel does not guard it."""

from __future__ import annotations

import marshal
import os
import queue
import sys
import threading
from collections.abc import Callable
from types import FrameType

from .channel import HEADER_SIZE, NOTE_POSITION_FRAME, WHERE_ARE_YOU_FRAME, Channel
from .fork_server import empty, open_progress, set_limits, settle_in, silence_standard_streams
from .packages import import_allowed
from .serve import Server

_Questions = dict[bytes, Callable[[FrameType | None], None]]  # by the kind of frame that asks


def main() -> None:
    incoming, outgoing = os.dup(0), os.dup(1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(incoming, os.O_BINARY)
        msvcrt.setmode(outgoing, os.O_BINARY)
    silence_standard_streams()
    parts: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    questions: _Questions = {}
    threading.Thread(target=_listen, args=(incoming, parts, questions), daemon=True).start()
    channel = Channel(lambda size: parts.get(), outgoing)
    settings = marshal.loads(channel.receive())
    settings["packages"] = import_allowed(settings)
    empty(os.path.join(settings["folder"], "jail", "scratch"))
    if sys.platform != "win32":
        set_limits(settings["cpu_seconds"], settings["memory"])
    server = Server(channel, open_progress(settings))
    questions[WHERE_ARE_YOU_FRAME] = server.report_position
    questions[NOTE_POSITION_FRAME] = server.note_position
    settle_in(settings, is_guarded=False)
    server.run_forever([])


def _listen(descriptor: int, parts: queue.SimpleQueue[bytes], questions: _Questions) -> None:
    # Reading in a thread notices that the grader is gone even while student code spins.
    with open(descriptor, "rb") as stream:
        while header := stream.read(HEADER_SIZE):
            if answer := questions.get(header[:1]):
                answer(sys._current_frames().get(threading.main_thread().ident or 0))
            else:
                parts.put(header)
                parts.put(stream.read(int.from_bytes(header[1:])))
    os._exit(0)
