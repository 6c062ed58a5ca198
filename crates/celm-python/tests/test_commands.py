"""The wheel's commands, and that Python gives what they give."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import Run

import celm
from celm import Regressor


def printed(run: Run, line: str) -> Any:
    return np.loadtxt(
        io.StringIO(run(line).stdout), np.float32, delimiter=",", skiprows=1
    )


def test_both_commands_exit_with_their_verdicts(run: Run, model: Regressor) -> None:
    model.save("m.celm")
    assert run("celm --version").stdout == f"celm {celm.__version__}\n"
    assert "Usage: celm" in run("celm nonsense", status=2).stderr
    assert "absent" in run("celm verify absent", status=2).stderr
    assert "proved" in run("celm verify m.celm").stdout
    run("celm verify m.celm --constraint flow<=1", status=1)
    assert run("celm-check m.celm").stdout.endswith("\nconfirmed\n")
    run("celm-check m.celm --constraint flow<=1", status=1)
    run("celm-check absent", status=2)
    run("celm-check m.celm --time-limit-s 0", status=3)


def test_the_same_rows_and_seed_give_the_same_weights(
    run: Run, valve: pd.DataFrame
) -> None:
    log = valve.assign(
        w=1 + valve.index % 3,
        trial=[f"day {9 - row % 7}" for row in valve.index],
        mode=["Auto", "auto", "auto", "hand"] * 30,
    )
    log.loc[5, "supply"], log.loc[9, "duty"] = np.nan, -127
    log.to_csv("log.csv", index=False)
    Path("spec.toml").write_text("""
        data = "log.csv"
        inputs = ["duty", "p"]
        outputs = ["flow"]
        group = "trial"
        weight = "w"
        constraints = ["increasing(flow, duty)"]
        columns.p = "supply"
        scale.p = "log"
        model = { neurons = 30, keep = 5, seed = 7 }
        rows = { keep = "mode = 'auto'", fill = "previous", missing = [-127] }
    """)
    run("celm train spec.toml")
    wanted = run("celm export out/model.celm --format json").stdout

    estimator = Regressor(
        ["increasing(flow, duty)"],
        inputs=["duty", "p"],
        columns={"p": "supply"},
        scale={"p": "log"},
        neurons=30,
        keep=5,
        seed=7,
        rows={"keep": "mode = 'auto'", "fill": "previous", "missing": [-127]},
    )
    estimator.fit(log, log["flow"], log["w"], log["trial"])
    assert estimator.export("json") == wanted
    assert estimator.result_.details["data"]["removed"]["keep"] == 30
    estimator.set_params(weight="w", group="trial", threads=1).fit(log, log["flow"])
    assert estimator.export("json") == wanted
    assert estimator.set_params(seed=8).fit(log, log["flow"]).export("json") != wanted


def test_predictions_and_exports_are_the_commands(
    run: Run, model: Regressor, valve: pd.DataFrame
) -> None:
    model.save("m.celm")
    valve.to_csv("v.csv", index=False)
    ours = np.c_[model.predict(valve), model.jacobian(valve)[:, 0]]
    assert (printed(run, "celm predict m.celm v.csv --jacobian") == ours).all()
    for format in ("json", "c", "fixed"):
        wanted = run(f"celm export m.celm --format {format} --prefix valve").stdout
        assert model.export(format, "out.txt", prefix="valve") == wanted
        assert Path("out.txt").read_text() == wanted
    flags = "--format table --max-error 1%"
    wanted = run(f"celm export m.celm {flags}").stdout
    assert model.export("table", max_error="1%") == wanted
    table = model.to_integers("table", max_error="1%")
    assert (
        printed(run, f"celm predict m.celm v.csv {flags}") == table.predict(valve)
    ).all()
    run(f"celm export m.celm {flags} --binary theirs")
    table.save("ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert model.inspect() == json.loads(run("celm inspect m.celm --json").stdout)


@pytest.mark.filterwarnings("ignore::celm.CelmWarning")
def test_memory_follows_runs_as_in_the_command(
    run: Run, with_memory: Regressor, loops: pd.DataFrame
) -> None:
    with_memory.save("m.celm")
    loops.to_csv("l.csv", index=False)
    loaded, x = celm.load("m.celm"), loops[["x"]].to_numpy()
    wanted = printed(run, "celm predict m.celm l.csv --jacobian")
    assert wanted[:, 0] == pytest.approx(loops["y"], abs=0.05)
    assert (np.c_[loaded.predict(loops), loaded.jacobian(loops)[:, 0]] == wanted).all()
    assert (loaded.predict(x, runs=loops["trial"]) == wanted[:, 0]).all()
    assert (loaded.predict(x) != wanted[:, 0]).any()
    solved = printed(run, "celm predict m.celm l.csv --solve-for x")
    assert (loaded.solve_for("x", loops["y"], loops) == solved).all()


def test_the_commands_start_without_scikit_learn(run: Run) -> None:
    code = (
        "import sys, celm.__main__; assert not {'numpy', 'sklearn'} & set(sys.modules)"
    )
    run("python -c", code)
