"""A worker in an interpreter of its own, where there is no fork. The kernel does not guard it."""

from __future__ import annotations

import marshal
import os
import queue
import sys
import threading

from .channel import HEADER_SIZE, WHERE_ARE_YOU_FRAME, Channel
from .fork_server import (
    empty,
    link_data,
    open_progress,
    set_limits,
    settle_in,
    silence_standard_streams,
)
from .packages import import_allowed
from .serve import Server


def main() -> None:
    incoming, outgoing = os.dup(0), os.dup(1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(incoming, os.O_BINARY)
        msvcrt.setmode(outgoing, os.O_BINARY)
    silence_standard_streams()
    parts: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    servers: list[Server] = []  # one, once the settings have come
    threading.Thread(target=_listen, args=(incoming, parts, servers), daemon=True).start()
    channel = Channel(lambda size: parts.get(), outgoing)
    settings = marshal.loads(channel.receive())
    settings["packages"] = import_allowed(settings) + settings["data"]
    empty(scratch := os.path.join(settings["folder"], "jail", "scratch"))
    link_data(settings["data"], scratch)
    if sys.platform != "win32":
        set_limits(settings["cpu_seconds"], settings["memory"])
    server = Server(channel, open_progress(settings))
    servers.append(server)
    settle_in(settings, is_guarded=False)
    server.run_forever([])


def _listen(descriptor: int, parts: queue.SimpleQueue[bytes], servers: list[Server]) -> None:
    # Reading in a thread notices that the grader is gone even while student code spins.
    with open(descriptor, "rb") as stream:
        while header := stream.read(HEADER_SIZE):
            if header[:1] == WHERE_ARE_YOU_FRAME:
                running = sys._current_frames().get(threading.main_thread().ident or 0)
                servers[0].note_position(running)
            else:
                parts.put(header)
                parts.put(stream.read(int.from_bytes(header[1:])))
    os._exit(0)
