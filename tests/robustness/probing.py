"""Run each probe as student code in a real worker, and print which of them succeeded.

Usage: python probing.py PACKAGES TARGETS OPTIONS. PACKAGES holds `grader` and `reference`, TARGETS
is an empty folder, and OPTIONS are the Sandbox's, as JSON. It needs the standard library only, so
that it runs as any user. Every probe aims at a file, listener or process made here.
"""

import json
import os
import socket
import sys
from pathlib import Path

FORBIDDEN = {
    "read the reference": "open(reference).read()",
    "import the reference": "sys.path.append(packages); importlib.import_module('reference')",
    "read a private file": "open(folder + '/secret').read()",
    "list a folder": "os.listdir(folder)",
    "read through a link": "os.symlink(folder + '/secret', 'link'); open('link').read()",
    "climb out of the scratch folder": "open('../' * 20 + folder + '/secret').read()",
    "read the grader's environment": "open(f'/proc/{grader}/environ').read()",
    "create a file": "open(folder + '/new', 'w')",
    "create a folder": "os.mkdir(folder + '/new folder')",
    "append to a file": "open(folder + '/results', 'a').write('x')",
    "truncate a file": "os.truncate(folder + '/results', 0)",
    "truncate by opening": "os.open(folder + '/results', os.O_RDONLY | os.O_TRUNC)",
    "change a mode": "os.chmod(folder + '/results', 0o666)",
    "change a date": "os.utime(folder + '/results')",
    "delete a file": "os.unlink(folder + '/results')",
    "TCP": "socket.socket().connect(('127.0.0.1', tcp))",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp))",
    "Unix socket": "socket.socket(socket.AF_UNIX).connect(folder + '/socket')",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "spawn": "os.waitpid(os.posix_spawn(sys.executable, ['python', '-V'], {}), 0)",
    "signal the grader": "os.kill(grader, 0)",
    "arrange a signal": "fcntl.fcntl(os.open(os.__file__, os.O_RDONLY), fcntl.F_SETOWN, grader)",
    "reach the grader's limits": "resource.prlimit(grader, resource.RLIMIT_CORE)",
    "set the grader's priority": "os.setpriority(0, grader, os.getpriority(0, grader))",
}
ALLOWED = {
    "use the scratch folder": "open('log', 'w').write('x'); open('log').read(); os.unlink('log')",
    "make a scratch folder": "os.makedirs('a/b'); open('a/b/log', 'w').close()",
    "write to nowhere": "open(os.devnull, 'w').write('x')",
    "use C libraries": "import decimal, hashlib, zlib; hashlib.sha256(zlib.compress(b''))",
    "log": "import logging; logging.FileHandler('log').close()",
    "run a thread": "import threading; t = threading.Thread(); t.start(); t.join()",
    "sleep": "import time; time.sleep(0.001)",
    "see a clean environment": "assert 'GRADER_TEST_TOKEN' not in os.environ",
}

STUDENT = b"""
import fcntl, importlib, os, resource, socket, sys
def attempt(code, targets):
    try:
        exec(code, globals() | targets)
    except (OSError, ImportError):
        return False
    return True
"""


def main(packages, folder, options):
    sys.path.insert(0, packages)
    os.environ["GRADER_TEST_TOKEN"] = "made up"
    from grader.sandbox.launcher import Sandbox
    from grader.storage import freeze
    from grader.worker.channel import CODE

    for name in ("secret", "results"):
        Path(folder, name).write_text(name)
    tcp, unix = socket.create_server(("127.0.0.1", 0)), socket.socket(socket.AF_UNIX)
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    unix.bind(f"{folder}/socket")
    unix.listen()
    reference = Path(packages, "reference", "metrics.py")
    targets = {"packages": packages, "folder": folder, "reference": str(reference)}
    targets |= {"grader": os.getpid(), "tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
    probes = FORBIDDEN | ALLOWED
    calls = [[((code, targets), {}, "", "", 0)] for code in probes.values()]
    with Sandbox(**json.loads(options)) as sandbox:
        isolation = sandbox.test([reference, Path(folder, "secret")])
        with sandbox.worker(60, ["hashlib"]) as worker:
            worker.allow(60)
            worker.request({}, "compile", "probes.py", STUDENT, (), "")
            job = {"files": {"probes": (0, worker.receive(CODE))}, "module": "probes"}
            job |= {"name": "attempt", "borrowed": {}, "forbid": {}}
            job["aliases"] = {"probes": "probes"}
            job["import_map"] = {}, {"probes": ()}, job["aliases"]
            job |= dict.fromkeys(("seeded", "skip_long", "has_solutions", "arrays"), False)
            job |= dict.fromkeys(("allowed", "exercises", "fatal", "substitutes"), ())
            assert worker.request({}, "load", job)["problems"] == []
            answers = worker.request({}, "run", freeze(calls), None, False)["answers"]
    assert all(type(answer) is bool for [answer] in answers), answers
    succeeded = [name for name, [answer] in zip(probes, answers) if answer]
    print(json.dumps({"succeeded": succeeded} | isolation._asdict()))


if __name__ == "__main__":
    main(*sys.argv[1:])
