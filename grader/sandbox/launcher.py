"""Start the fork server, fork workers from it, and test that their guards hold."""

import _socket
import contextlib
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import GraderFault, UsageError
from grader.sandbox.links import Link, PipeLink, SocketLink
from grader.sandbox.worker import Stopped, Worker
from grader.storage import freeze, naming
from grader.worker.channel import MESSAGE_SIZE, PROGRESS_SIZE, REQUEST, frame
from grader.workspace import ENGINE

# The package is imported as plain `worker`, so that nothing else of the grader's is loaded.
BOOTSTRAP = (
    "import gc, sys; gc.disable(); sys.path.append(sys.argv.pop()); import worker.{0}; "
    "sys.path.pop(); worker.{0}.main()"
)

LONG_LIFE = 1000  # CPU seconds, for a worker that does many jobs, each on a budget of its own

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "LC_ALL": "C",
    # Each of these would otherwise reserve address space per core or per thread.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")


class Isolation(NamedTuple):
    guards: list[str]
    gaps: list[str]  # what student code could do, or which guard is missing; empty if isolated

    @property
    def holds(self) -> bool:
        return not self.gaps


class Sandbox:
    """Runs one worker at a time. `confine`, `landlock` and `fork` turn layers off, for tests."""

    def __init__(
        self,
        allowed: Sequence[str] = (),
        memory_mb: int = 512,
        data: Mapping[str, Path] = {},
        *,
        confine: bool = True,
        landlock: bool = True,
        fork: bool = sys.platform == "linux",  # elsewhere each worker is a new interpreter
    ) -> None:
        for name in allowed:
            if name not in sys.stdlib_module_names and not PathFinder.find_spec(name):
                raise UsageError(f"The course allows `{name}`, but it is not installed here.")
        for path in data.values():
            if not path.is_file():
                raise UsageError(f"The data file {path} is missing. Download the kit again.")
        self.folder = _private_folder()
        self.data = _copied(data, os.path.join(self.folder, "data"))
        self._memory = memory_mb << 20
        self._settings = {
            "folder": self.folder,
            "allowed": list(allowed),
            "site": [os.path.abspath(path) for path in sys.path if path] if allowed else [],
            "memory": self._memory,
            "data": self.data,
            "confine": confine,
            "landlock": landlock,
        }
        self._control: _socket.socket | None = None
        self.latest: Worker | None = None
        self._expected: set[str] = set()
        self._tested: Worker | None = None  # it has run only the self-test, so it can still serve
        self.forks = fork
        if fork:
            self._start_fork_server()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.latest:
            with contextlib.suppress(GraderFault):
                self.latest.close()
        if self._control:
            with contextlib.suppress(OSError):  # a forked copy of the grader may hold it open too
                self._control.shutdown(_socket.SHUT_RDWR)
            self._control.close()
            self._control = None
            os.waitpid(self._fork_server, 0)
        if os.path.exists(self.folder):
            import shutil

            shutil.rmtree(self.folder, ignore_errors=True)

    def expect(self, imports: Iterable[str]) -> None:
        """Have these standard modules ready in every later worker."""
        self._expected.update(imports)

    def worker(
        self,
        cpu_seconds: float,
        imports: Iterable[str] = (),
        deadline: float = math.inf,
        pipes: Sequence[int] = (),
    ) -> Worker:
        """A new worker, which the kernel ends after `cpu_seconds` should the grader fail to.

        `pipes`, one to read and one to write, join it to another worker where there is a fork.
        """
        wanted = sorted(self._expected.union(imports))
        tested, self._tested = self._tested, None
        if tested and tested.is_running and cpu_seconds == LONG_LIFE and not (wanted or pipes):
            tested.deadline = deadline
            return tested
        if self.latest:
            self.latest.close()
        link: Link
        request = {"cpu_seconds": math.ceil(cpu_seconds), "imports": wanted}
        if self._control:
            ours, theirs = _socket.socketpair()
            self._tell({"kind": "start"} | request, theirs.fileno(), *pipes)
            theirs.close()
            link = SocketLink(ours, self._stop_worker)
        else:
            with open(os.path.join(self.folder, "progress"), "r+b") as progress:
                progress.write(bytes(PROGRESS_SIZE))
            scratch = os.path.join(self.folder, "jail", "scratch")
            link = PipeLink(_command("fresh"), _environment(), scratch)
            link.send(frame(REQUEST, freeze(self._settings | request)))
        self.latest = Worker(link, self.folder, self._memory, deadline)
        return self.latest

    def test(self, private: Iterable[Path]) -> Isolation:
        """Have a real worker try each thing that it must not be able to do."""
        if sys.platform != "linux" or not self._control:
            return Isolation([], ["the guards exist on Linux only"])
        readable = [str(path.resolve()) for path in (ENGINE / "__init__.py", *private)]
        writable = os.path.join(self.folder, "progress")
        worker = self._tested = self.worker(LONG_LIFE)
        worker.allow(10)
        try:
            reply = worker.request({"breaches": [str]}, "probe", readable, writable)
        except Stopped as stop:
            raise GraderFault(f"the sandbox's self-test broke off ({stop.reason})") from None
        gaps = [f"student code could {breach}" for breach in reply["breaches"]]
        if not {"landlock", "jail"} & {*worker.guards}:
            gaps.insert(0, "there is no Landlock 3 (Linux 6.2), nor root's right to build a jail")
        if "seccomp" not in worker.guards:
            gaps.insert(0, "seccomp is missing, or this is neither x86-64 nor arm64")
        return Isolation(worker.guards, gaps)

    def _start_fork_server(self) -> None:
        self._control, theirs = _socket.socketpair()
        command = _command("fork_server")
        self._fork_server = os.posix_spawn(
            command[0],
            command,
            _environment(),
            file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)],
            setpgroup=0,  # Ctrl-C goes to the grader alone, whose exit then ends everything
        )
        theirs.close()
        self._tell(self._settings)

    def _tell(self, message: dict[str, Any], *descriptors: int) -> None:
        assert self._control
        data = freeze(message).ljust(MESSAGE_SIZE, b"\0")
        numbers = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
        attached = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)] if numbers else []
        try:
            sent = self._control.sendmsg([data], attached)
            if sent < len(data):
                self._control.sendall(data[sent:])
        except OSError as error:
            raise GraderFault(f"the sandbox's fork server is gone: {error}") from None

    def _stop_worker(self, want_status: bool) -> int:
        assert self._control
        self._tell({"kind": "status" if want_status else "stop"})
        if not want_status:
            return 0
        with contextlib.suppress(ConnectionError):
            if status := self._control.recv(2):
                return int.from_bytes(status, signed=True)
        raise GraderFault("the sandbox's fork server is gone")


def _command(entry: str) -> list[str]:
    # On Windows a virtual environment's python.exe only starts the real one, out of kill's reach.
    python = getattr(sys, "_base_executable", sys.executable) if os.name == "nt" else sys.executable
    return [python, "-s", "-S", "-P", "-c", BOOTSTRAP.format(entry), str(ENGINE)]


def _environment() -> dict[str, str]:
    return _ENVIRONMENT | {
        name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ
    }


def _copied(data: Mapping[str, Path], folder: str) -> list[str]:
    """The folder, if there is data for it. No worker is let near the course's own files."""
    for name, source in data.items():
        import shutil

        (copy := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
        for each in (copy, *copy.parents[: name.count("/") + 1]):
            each.chmod(0o755)  # a jail's user must read it, whatever the umask
    return [folder] if data else []


def _private_folder() -> str:
    import tempfile

    folder = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
    os.makedirs(os.path.join(folder, "jail", "scratch"))
    with naming(Path(folder)):
        Path(folder, "progress").write_bytes(bytes(PROGRESS_SIZE))
    return folder
