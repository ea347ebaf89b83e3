"""Forged replies gain nothing, and secret cases stay secret."""

import json
import os
import shutil
import struct
from pathlib import Path

import pytest

from grader.sandbox.links import SocketLink
from grader.sandbox.worker import Worker
from grader.views.json import report_json
from grader.views.text import report_text
from tests.robustness.kit import COURSE, SPIN, case, doing, grade, scores, verify

# Student code shares a process with the worker's own, so it can take over the channel.
TAKEOVER = """import gc, json, os, sys, time
[server] = [each for each in gc.get_objects() if type(each).__name__ == 'Server']
send = server.channel.send
def forge(**fields):
    caller = sys._getframe(1)
    while 'calls' not in caller.f_locals: caller = caller.f_back
    size = len(sys.modules['marshal'].loads(caller.f_locals['calls']))
    reply = {'answers': [[0.5]] * size, 'changed': [], 'printed': [], 'returns': [], 'debugger': []}
    for name, value in fields.items():
        reply[name] = [[value[0]]] * size if name == 'answers' and value else value
    send(b'A', json.dumps(reply).encode())
    server.channel.receive()
    os._exit(0)
"""
GARBLED = "wrote to the grader's own channel, or sent a reply that is too large"
FORGERIES = {
    "a verdict": ("""send(b'A', b'{"score": 10, "status": "passed"}')""", GARBLED),
    "made-up answers": ("forge(score=10)", "returned the wrong value"),
    "no answers": ("forge(answers=[])", GARBLED),
    "an unknown type": ("forge(answers=[{'pickle': 'cos'}])", GARBLED),
    "an empty exception": ("forge(answers=[{'raised': []}])", GARBLED),
    "a case that does not exist": ("forge(changed=[[10**9, 0, 0]])", GARBLED),
    "a negative step": ("forge(changed=[[0, -1, 0]])", GARBLED),
    "not JSON": ("send(b'A', bytes(range(256)))", GARBLED),
    "a huge number": ("send(b'A', b'9' * 10**6)", GARBLED),
    "deep nesting": ("send(b'A', b'[' * 300_000 + b']' * 300_000)", GARBLED),
    "millions of lists": ("send(b'A', b'[' + b'[],' * 2_000_000 + b'[]]')", GARBLED),
    "a 4 GB frame": ("os.write(server.channel._descriptor, b'A\\xff\\xff\\xff\\xff')", GARBLED),
    "code": ("send(b'C', b'')", GARBLED),
    "an unasked question for the solution process": (
        """send(b'R', b'["metrics.accuracy"]')""",
        GARBLED,
    ),
    "half a frame": (f"os.write(server.channel._descriptor, b'A\\0'); \n{SPIN}", "out of time"),
    "hanging up": (f"os.close(server.channel._descriptor)\n{SPIN}", "closed its channel"),
    "false progress": ("server.progress[0] = -2**63; os._exit(0)", "exit at once"),
    "false last words": ("server._give_up('memory', '\\x1b' * 10**6)", "ran out of memory"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forged_reply_fails_its_own_exercise(small, name):
    body, message = FORGERIES[name]
    verify(grade(small, doing(body, TAKEOVER)), case("", 0, 10, message))


def test_a_worker_is_sent_no_answers(small, monkeypatch):
    sent, send = [], SocketLink.send
    monkeypatch.setattr(
        SocketLink, "send", lambda link, data: sent.append(data) or send(link, data)
    )
    grade(small, {"logistic.py": "def sigmoid(z):\n    return 2"}, "sigmoid")
    [batch] = small.banks[small.course.find_one("sigmoid")].batches[:1]
    pairs = [(case[0][0][0], answer) for case, [answer] in zip(batch.cases, batch.examples)]
    for z, answer in (pair for pair in pairs if pair[0]):
        assert struct.pack("<d", z) in b"".join(sent)
        assert struct.pack("<d", answer) not in b"".join(sent)


def test_the_solution_process_answers_for_prerequisites_only(small):
    source = f"""{TAKEOVER}import struct
def sigmoid(z):
    return 0
def predict_proba(w, x):
    sigmoid(0.0)
    if sigmoid.__name__ != 'sigmoid':
        server.partner.send(b'R', json.dumps([NAME, ARGUMENTS, [], [0]]).encode())
        return struct.unpack('=cd', server.partner.receive())[1]
"""
    for name, arguments, score in (
        ("0", "[w[0] * x[0] + w[1] * x[1]]", 10),
        ("1", "[w, x]", 0),
        ("'logistic.predict_proba'", "[w, x]", 0),
    ):
        asking = source.replace("NAME", name).replace("ARGUMENTS", arguments)
        assert scores(grade(small, {"logistic.py": asking}, "logistic")) == (0, score)


@pytest.fixture(scope="module")
def official(open_runner, small, tmp_path_factory):
    folder = shutil.copytree(COURSE, tmp_path_factory.mktemp("official") / "course")
    (folder / ".grader").mkdir()
    (folder / ".grader" / "secret").write_text("fixed, so that the test repeats")
    with open_runner(folder, official=True) as runner:
        yield runner


LEAKS = {
    "print": "print(leak); return -1",
    "exception": "raise ValueError(leak)",
    "exception's name": "raise type(leak, (Exception,), {})",
    "answer": "return leak",
    "location": "exec(compile('1 / 0', 'submission/0/' + leak, 'exec'))",
    "debugger": "exec(compile('breakpoint()', 'submission/0/' + leak, 'exec')); return -1",
    "forged fields": "forge(printed=[[0, leak]], returns=[[leak, 0, 1]], debugger=[[leak, 0, 1]])",
    "last words": "print(leak); server._give_up('time', [leak, 0, 1])",
    "a file for the next exercise": "open(leak, 'w').close(); return -1",
    "a folder for the next exercise": "os.makedirs(leak, exist_ok=True); os._exit(0)",
}


def test_a_shared_worker_cannot_carry_a_secret_case_to_the_next_exercise(official, monkeypatch):
    source = """import math
def keep(self, z): self.kept = f"LEAK {z}"
def sigmoid(z):
    keep(math, z)
    return 1 / (1 + math.exp(-z))
def predict_proba(w, x):
    raise Exception(math.kept)
"""
    sent, receive = [], Worker.receive
    monkeypatch.setattr(Worker, "receive", lambda *a: sent.append(receive(*a)) or sent[-1])
    report = grade(official, {"logistic.py": source}, "logistic")
    assert scores(report) == (10, 0)
    assert any(b"LEAK" in reply for reply in sent) and "LEAK" not in report.to_json()


@pytest.mark.parametrize("way", LEAKS)
def test_nothing_of_a_secret_case_reaches_a_redacted_report(official, way, monkeypatch):
    batches = official.banks[official.course.find_one("sigmoid")].batches
    public = {step[0][0] for b in batches if not b.secret for steps in b.cases for step in steps}
    source = f"""{TAKEOVER}import math
def sigmoid(z):
    if z not in {public}:
        leak = 'LEAK' + str(z)
        {LEAKS[way]}
    return 1 / (1 + math.exp(-z))
def predict_proba(w, x):
    raise Exception(os.listdir(), server.console.text, server.progress[2:].tolist()[:3])
"""
    replies, left, receive, end = [], [], Worker.receive, SocketLink.end
    scratch = Path(official.sandbox.folder, "jail", "scratch")
    monkeypatch.setattr(Worker, "receive", lambda *a: replies.append(receive(*a)) or replies[-1])
    monkeypatch.setattr(
        SocketLink, "end", lambda *a, **k: left.extend(os.listdir(scratch)) or end(*a, **k)
    )
    report = grade(official, {"logistic.py": source}, "logistic")
    [failure] = report.exercises[0].failures
    assert failure.secret and scores(report) == (0, 0)
    # The control: each leak really sets out, and gets as far as its route leads.
    reached = left if "next exercise" in way else replies if way == "debugger" else report.to_json()
    assert "LEAK" in str(reached)
    shown = report.redacted()
    assert "LEAK" not in report_json(shown) + report_text(shown)
    [kept] = json.loads(report_json(shown))["exercises"][0]["failures"]
    assert {key: value for key, value in kept.items() if value} == {
        "kind": "secret",
        "check": "is right on ordinary inputs",
        "summary": "sigmoid fails on a secret case",
        "secret": True,
    }
