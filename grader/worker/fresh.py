"""A worker in an interpreter of its own, where there is no fork. It has limits but no guards."""

from __future__ import annotations

import marshal
import os
import queue
import sys
import threading

from .channel import HEADER_SIZE, Channel
from .fork_server import empty, import_allowed, open_progress, set_limits, silence_standard_streams
from .serve import Server


def main() -> None:
    incoming, outgoing = os.dup(0), os.dup(1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(incoming, os.O_BINARY)
        msvcrt.setmode(outgoing, os.O_BINARY)
    silence_standard_streams()
    parts: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, parts), daemon=True).start()
    channel = Channel(lambda size: parts.get(), outgoing)
    settings = marshal.loads(channel.receive())
    import_allowed(settings)
    empty(os.path.join(settings["folder"], "jail", "scratch"))
    if sys.platform != "win32":
        set_limits(settings["cpu_seconds"], settings["memory"])
    Server(channel, open_progress(settings)).run_forever([])


def _listen(descriptor: int, parts: queue.SimpleQueue[bytes]) -> None:
    # Reading in a thread notices that the grader is gone even while student code spins.
    with open(descriptor, "rb") as stream:
        while header := stream.read(HEADER_SIZE):
            parts.put(header)
            parts.put(stream.read(int.from_bytes(header[1:])))
    os._exit(0)
