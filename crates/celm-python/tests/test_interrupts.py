"""Ctrl-C, other threads and forks. No test depends on how fast anything is."""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from celm import Regressor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")

PATIENCE_S = 120

# Left alone, the fit would try 10⁸ points on 200 neurons, which takes minutes.
ENDLESS_FIT = """
import os, signal, threading, time
import numpy as np
from celm import Regressor

def threads():
    return len(os.listdir("/proc/self/task"))

def interrupt():
    # This thread can get here during the fit only if the fit has released the GIL.
    while time.process_time() < start + 1:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
x = np.linspace(0, 1, 50)
model = Regressor(
    ["y <= 9"], method="paper", neurons=200, tolerance=0.1, rejection_trials=10**8, time_limit_s=1e6
)
before, start = threads(), time.process_time()
threading.Thread(target=interrupt).start()
try:
    model.fit(x[:, None], x)
except KeyboardInterrupt:
    while threads() > before:
        time.sleep(0.01)
    print("stopped, and then", Regressor(neurons=5).fit(x[:, None], x).verdict_)
"""


def test_ctrl_c_stops_a_fit_and_its_threads() -> None:
    command = [sys.executable, "-c", ENDLESS_FIT]
    said = subprocess.check_output(command, text=True, timeout=PATIENCE_S)
    assert said == "stopped, and then unconstrained\n"


@pytest.mark.parametrize("command", [["celm", "verify"], ["celm-check"]])
def test_ctrl_c_ends_a_command(
    command: list[str], scripts: Path, tmp_path: Path
) -> None:
    pipe = tmp_path / "model.celm"
    os.mkfifo(pipe)
    # A shell's background job ignores the signal, and its children would too.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([scripts / command[0], *command[1:], pipe])
    signal.signal(signal.SIGINT, earlier)
    # This opens once the command, in Rust, has opened the other end.
    with pipe.open("wb"):
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == -signal.SIGINT


def test_a_forked_process_can_prove(model: Regressor) -> None:
    def prove() -> None:
        sys.exit(0 if model.verify() and model.report().html else 1)

    child = multiprocessing.get_context("fork").Process(target=prove, daemon=True)
    child.start()
    child.join(PATIENCE_S)
    assert child.exitcode == 0
