"""Linux guards: prepared once in the fork server, and entered by each worker."""

from __future__ import annotations

import contextlib
import os
import stat
import sys

from . import kernel, landlock, seccomp

_NOT_STANDARD = {"site-packages", "dist-packages", "test", "idlelib"}
_FIRST_SPARE_USER = 60100


class Guards:
    """Files are closed off by Landlock or, for root without it, by a jail and a spare user."""

    def __init__(self, scratch: str, packages: list[str], use_landlock: bool) -> None:
        self.names: list[str] = []
        self._scratch = scratch
        self._ruleset = self._user = 0
        self._filter = b""
        self._has_libraries = False
        machine = os.uname().machine
        if machine in seccomp.MACHINES and sys.maxsize > 2**32 and kernel.has_seccomp():
            self._filter = seccomp.program(machine)
            self.names.append("seccomp")
        readable = [*_standard_library(), *packages]
        if use_landlock and landlock.version() >= landlock.MINIMUM_VERSION:
            self._prepare_landlock(readable)
        elif os.geteuid() == 0:
            self._prepare_jail(readable)

    @property
    def are_complete(self) -> bool:
        return bool(self._filter and (self._ruleset or self._user))

    def _prepare_landlock(self, readable: list[str]) -> None:
        reading = landlock.READ_FILE | landlock.READ_DIR
        writing = reading | landlock.WRITE_FILE | landlock.TRUNCATE
        rights = dict.fromkeys(sys.path, landlock.READ_DIR) | dict.fromkeys(readable, reading)
        rights[os.devnull] = writing
        rights[self._scratch] = writing | landlock.MAKE_AND_REMOVE
        self._ruleset = landlock.ruleset(rights)
        self.names.append("landlock")

    def _prepare_jail(self, readable: list[str]) -> None:
        import shutil

        def link_or_copy(source: str, destination: str) -> None:
            try:
                os.link(os.path.realpath(source), destination)
            except OSError:
                shutil.copy2(source, destination)

        jail = os.path.dirname(self._scratch)
        user = _FIRST_SPARE_USER + os.getpid() % 4000
        if not (child := os.fork()):  # in some containers, root lacks the rights for this
            try:
                os.chown(self._scratch, user, user)
                _enter_jail(user)
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(child, 0)[1]:
            with contextlib.suppress(OSError):
                os.chown(self._scratch, 0, 0)
            return
        for path in filter(os.path.exists, readable):
            if os.path.exists(jail + path) or os.path.basename(path).startswith("config-"):
                continue
            os.makedirs(os.path.dirname(jail + path), exist_ok=True)
            if os.path.isdir(path):
                shutil.copytree(path, jail + path, copy_function=link_or_copy)
            else:
                link_or_copy(path, jail + path)
        with contextlib.suppress(OSError):  # students silence their prints with it
            os.mkdir(jail + "/dev")
            os.mknod(jail + os.devnull, stat.S_IFCHR, os.stat(os.devnull).st_rdev)
            os.chmod(jail + os.devnull, 0o666)
        os.chmod(jail, 0o755)
        self._user = user
        self.names.append("jail")

    def load_libraries(self) -> None:
        """Load the C libraries behind the standard library, which a worker cannot read."""
        if self._has_libraries:
            return
        self._has_libraries = True
        for folder in sys.path:
            for name in os.listdir(folder) if folder.endswith("lib-dynload") else ():
                if not name.startswith(("_test", "_tk", "_curses", "xx")):
                    with contextlib.suppress(OSError):  # then importing it fails anywhere
                        kernel.load_library(os.path.join(folder, name))

    def enter(self) -> None:
        if self._user:
            _enter_jail(self._user)
        kernel.die_with_parent()
        kernel.give_up_privileges()
        if self._ruleset:
            landlock.restrict(self._ruleset)
        if self._filter:
            kernel.install_filter(self._filter)


def _enter_jail(user: int) -> None:
    os.chroot("..")
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _standard_library() -> list[str]:
    # Entry by entry, because site-packages, and so the solutions, can lie inside its folder.
    folder = os.path.dirname(os.__file__)
    entries = [os.path.join(folder, n) for n in os.listdir(folder) if n not in _NOT_STANDARD]
    return entries + [path for path in sys.path if path != folder]
