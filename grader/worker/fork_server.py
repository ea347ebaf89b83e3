"""The trusted process that forks workers. It never sees an answer or a student's code."""

from __future__ import annotations

import _socket
import contextlib
import gc
import marshal
import mmap
import os
import sys
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn

from .accidents import prevent_accidents
from .channel import INERT_MODULES, MESSAGE_SIZE, PROGRESS_SIZE, Channel
from .packages import import_allowed
from .serve import Server

if TYPE_CHECKING:
    from .confine import Guards

MAX_FILE_SIZE = 8 << 20
MAX_OPEN_FILES = 32

# Imported here, once, if a submission asks for them. None has a side effect.
_PRELOADABLE = INERT_MODULES | {"decimal", "sys", "warnings"}


def main() -> None:
    import resource  # noqa: F401  (once here, rather than in every worker)

    control = _socket.socket(fileno=0)
    settings = _receive(control)[0]
    folder = settings["folder"]
    scratch = os.path.join(folder, "jail", "scratch")
    worker = 0
    try:
        guards, progress = _prepare(settings, scratch)
        while message := _receive(control):
            request, descriptors = message
            if worker:
                os.kill(worker, 9)
                status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
                worker = 0
                empty(scratch)
            if request["kind"] == "status":
                control.send(status.to_bytes(2, signed=True))
            elif request["kind"] == "start":
                _preload(request["imports"], guards)
                link_data(settings["data"], scratch)
                progress[:] = bytes(PROGRESS_SIZE)
                worker = os.fork()
                if not worker:
                    control.detach()
                    _become_worker(descriptors, progress, guards, settings, request["cpu_seconds"])
                for descriptor in descriptors:
                    os.close(descriptor)
    finally:  # the grader has finished, or was killed
        if worker:
            os.kill(worker, 9)
            os.waitpid(worker, 0)
        empty(folder)
        os.rmdir(folder)
    os._exit(0)


def _prepare(settings: dict[str, Any], scratch: str) -> tuple[Guards | None, mmap.mmap]:
    os.umask(0o022)
    os.closerange(3, 4096)  # whatever the grader's own parent left open
    os.chdir(scratch)
    guards = None
    packages = settings["packages"] = import_allowed(settings) + settings["data"]
    if sys.platform == "linux" and settings["confine"]:
        from .confine import Guards

        guards = Guards(scratch, packages, settings["landlock"])
        if settings["allowed"]:  # a package may import any standard module on first use
            guards.load_libraries()
    gc.freeze()  # a collection in a worker would otherwise copy every page
    return guards, open_progress(settings)


def open_progress(settings: dict[str, Any]) -> mmap.mmap:
    with open(os.path.join(settings["folder"], "progress"), "r+b") as file:
        return mmap.mmap(file.fileno(), PROGRESS_SIZE)


def _preload(imports: list[str], guards: Guards | None) -> None:
    for name in imports:
        if name in _PRELOADABLE:
            __import__(name)
        elif guards:
            guards.load_libraries()


def _receive(control: _socket.socket) -> Any:
    """The next message and the descriptors that came with it; None once the grader is gone."""
    with contextlib.suppress(ConnectionError):
        data, extras, _, _ = control.recvmsg(
            MESSAGE_SIZE, _socket.CMSG_LEN(12), _socket.MSG_WAITALL
        )
        if len(data) == MESSAGE_SIZE:
            descriptors = memoryview(extras[0][2]).cast("i").tolist() if extras else []
            return marshal.loads(data), descriptors
    return None


def empty(folder: str) -> None:
    """Each sub-folder is first moved to the top, so that no depth and no mode is too much."""
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        for entry in list(os.scandir(current)):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(os.path.join(folder, os.urandom(8).hex()))
                os.chmod(entry.path, 0o700)
                os.rename(entry.path, waiting[-1])
            else:
                os.unlink(entry.path)
        if current != folder:
            os.rmdir(current)


def link_data(folders: list[str], scratch: str) -> None:
    """Show the sandbox's data files in an empty scratch folder. The guards keep them read-only."""
    for top in folders:
        for folder, _, names in os.walk(top):
            os.makedirs(home := scratch + folder.removeprefix(top), exist_ok=True)
            for name in names:
                try:
                    os.symlink(os.path.join(folder, name), os.path.join(home, name))
                except OSError:  # Windows allows few users to
                    import shutil

                    shutil.copy(os.path.join(folder, name), home)


def _become_worker(
    descriptors: list[int],
    progress: mmap.mmap,
    guards: Guards | None,
    settings: Any,
    cpu_seconds: int,
) -> NoReturn:
    """The first descriptor leads to the grader, and a pair of pipes to another worker."""
    readers = [open(each, "rb").read for each in descriptors[:2]]  # noqa: SIM115
    channel, *partner = map(Channel, readers, descriptors[::2])
    try:
        set_limits(cpu_seconds, settings["memory"])
        silence_standard_streams()
        if guards:
            guards.enter()
        for kept, following in pairwise([2, *sorted(descriptors), MAX_OPEN_FILES]):
            os.closerange(kept + 1, following)
        settle_in(settings, is_guarded=bool(guards and guards.are_complete))
        Server(channel, progress, *partner).run_forever(guards.names if guards else [])
    except BaseException as error:
        channel.reply({"fault": f"{type(error).__name__}: {error}"})
    finally:
        os._exit(1)


def settle_in(settings: dict[str, Any], is_guarded: bool) -> None:
    """Make the scratch folder the worker's home, and the only place that it can change."""
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), os.getcwd()))
    if settings["confine"] and not is_guarded:
        prevent_accidents(settings["packages"])


def set_limits(cpu_seconds: int, memory: int) -> None:
    import resource

    limits = {
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_FSIZE: MAX_FILE_SIZE,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # elsewhere the grader watches memory instead
        limits[resource.RLIMIT_AS] = memory
    for limit, value in limits.items():
        ceiling = resource.getrlimit(limit)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(limit, (value, value))


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    os.close(nowhere)
