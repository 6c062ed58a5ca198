"""The tests run against the installed wheel. The data is simulated, unless from CELM_DATA."""

import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from celm import Regressor

Run = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def scripts() -> Path:
    """The folder with the wheel's two commands."""
    return Path(sysconfig.get_path("scripts"))


@pytest.fixture
def run(scripts: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Run:
    """Runs a command in a scratch folder, which is also the test's own."""
    monkeypatch.chdir(tmp_path)

    def run(line: str, *more: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        program, *arguments = line.split()
        command = [str(scripts / program), *arguments, *more]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def valve() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    duty, supply = rng.uniform(0, 1, 120), rng.uniform(2, 6, 120)
    flow = np.sqrt(supply) * (duty + duty**2) + rng.normal(0, 0.01, 120)
    return pd.DataFrame({"duty": duty, "supply": supply, "flow": flow})


@pytest.fixture(scope="session")
def model(valve: pd.DataFrame) -> Regressor:
    estimator = Regressor(
        ["increasing(flow, duty)"], neurons=30, keep=6, units={"flow": "L/min"}
    )
    return estimator.fit(valve[["duty", "supply"]], valve["flow"])


@pytest.fixture(scope="session")
def loops() -> pd.DataFrame:
    """Four runs of a part with backlash, each of which starts at rest."""
    rows = []
    for run in range(4):
        path = 5 + (5 - 0.5 * run) * np.sin(np.linspace(0, 13, 90) + run)
        behind = path[0]
        for x in path:
            behind = np.clip(behind, x - 1, x + 1)
            rows.append((f"run {run}", x, 0.5 * x + behind))
    return pd.DataFrame(rows, columns=["trial", "x", "y"])


@pytest.fixture(scope="session")
def with_memory(loops: pd.DataFrame) -> Regressor:
    estimator = Regressor(
        ["increasing(y, x)"], memory={"x": [1.0]}, run="trial", neurons=20, keep=2
    )
    return estimator.fit(loops[["trial", "x"]], loops["y"])
