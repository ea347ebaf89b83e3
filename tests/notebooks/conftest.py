import shutil

import pytest
from jupyter_client.manager import start_new_kernel

from tests.submissions.samples import METRICS


@pytest.fixture(scope="session")
def fresh_kit(cli, tmp_path_factory):
    """Two modules, of which the second builds on the first and is only partly set."""
    kit = tmp_path_factory.mktemp("handout") / "my kit é"
    only = [*METRICS, "apply_threshold", "best_threshold", "roc_curve"]
    run = cli("handout", kit, "--notebooks", "--only", *only, cwd=kit.parent)
    assert run.returncode == 0, run.stderr
    return kit


@pytest.fixture
def kit(fresh_kit, tmp_path):
    return shutil.copytree(fresh_kit, tmp_path / "my kit é")


class Kernel:
    """Sends cells as JupyterLab does, each with its id."""

    tells_deletions = True  # VS Code does not

    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=str(folder))

    def run(self, code, cell=None, deleted=(), on_output=None):
        """The text that is shown. `html` and `errors` hold the rest."""
        content = {"code": code, "silent": False, "store_history": True, "stop_on_error": False}
        details = {"cellId": cell} if cell else {}
        details |= {"deletedCells": list(deleted)} if self.tells_deletions else {}
        request = self.client.session.msg("execute_request", content, metadata=details)
        self.client.shell_channel.send(request)
        text, self.html, self.errors = "", "", []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            reply = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if reply.get("execution_state") == "idle":
                return text
            self.number = reply.get("execution_count", getattr(self, "number", 0))
            text += reply.get("text") or reply.get("data", {}).get("text/plain", "")
            self.html += reply.get("data", {}).get("text/html", "")
            self.errors += reply.get("traceback", [])
            if on_output and "text" in reply:
                on_output()

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel()


@pytest.fixture(scope="session")
def kernel_in():
    kernels = []

    def start(folder):
        kernels.append(Kernel(folder))
        return kernels[-1]

    yield start
    for kernel in kernels:
        kernel.close()
