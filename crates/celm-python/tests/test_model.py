"""What a fitted model can do."""

import html
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import Run

import celm
from celm import CelmError, CelmWarning, ProofError, Regressor


def test_the_guide_gives_a_proved_header_in_ten_lines(run: Run) -> None:
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    guide, *others = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(guide.splitlines()) <= 10
    names: dict[str, object] = {}
    exec(guide, names)  # noqa: S102
    Path("main.c").write_text("""
        #include "model.h"
        int main(void) { return !(CELM_PROVED && CELM_CONSTRAINTS == 2); }
    """)
    subprocess.run(["cc", "-std=c99", "main.c", "-o", "main"], check=True)
    subprocess.run(["./main"], check=True)
    for example in others:
        exec(example, names)  # noqa: S102


def test_verify_answers_and_prove_stores(model: Regressor) -> None:
    assert model.verify() and model.verify("flow <= 6")
    answer = model.verify("flow <= 1")
    assert (answer.verdict, bool(answer)) == ("refuted", False)
    assert model.predict([answer.details["constraints"][0]["witness"]]) > 1
    assert "violated by" in str(answer)
    with pytest.raises(ProofError, match="refuted"):
        model.prove("flow <= 1")
    both = ["increasing(flow, duty)", "flow <= 6"]
    assert model.prove("flow <= 6").inspect()["constraints"] == both
    assert model.prove("flow <= 6", replace=True).constraints == both[1:]
    assert model.inspect()["constraints"] == model.constraints == both[:1]


def test_the_second_checker_answers(model: Regressor) -> None:
    assert model.check().verdict == "confirmed" and model.check()
    for answer, verdict in [
        (model.check("flow <= 1"), "violated"),
        (model.check(time_limit_s=0), "not confirmed"),
    ]:
        assert (answer.verdict, bool(answer)) == (verdict, False)
    with pytest.raises(CelmError, match="nonsense"):
        model.check("nonsense <= 1")


def test_the_inverse_undoes_the_model(model: Regressor, valve: pd.DataFrame) -> None:
    inner = valve[valve["duty"].between(0.1, 0.9)]
    duty = model.solve_for("duty", model.predict(inner), inner[["supply"]])
    assert duty == pytest.approx(inner["duty"], abs=1e-4)
    with pytest.warns(CelmWarning, match="out of reach"):
        assert model.solve_for("duty", 99, [[4]]) == pytest.approx(valve["duty"].max())
    with pytest.raises(CelmError, match="needs a proved direction"):
        model.solve_for("supply", [1], [[0.5]])


def test_a_trim_finds_the_gain_and_leaves_the_design(
    model: Regressor, valve: pd.DataFrame
) -> None:
    design = model.predict(valve)
    unit = model.trim(valve[:6], 1.1 * design[:6] - 0.2, serial="V-42")
    assert unit.verdict_ == "proved"
    assert unit.predict(valve) == pytest.approx(1.1 * design - 0.2, abs=1e-3)
    assert unit.inspect()["provenance"]["serial"] == "V-42"
    assert (model.predict(valve) == design).all()
    with pytest.raises(CelmError, match="straight from `fit`"):
        unit.report()


def test_integers_keep_their_stated_distance(
    model: Regressor, valve: pd.DataFrame
) -> None:
    for integers in (
        model.to_integers("fixed"),
        model.to_integers("table", max_error=0.05),
    ):
        distance = np.abs(integers.predict(valve) - model.predict(valve)).max()
        # Rounding the inputs to counts adds a little.
        assert 0 < distance <= integers.error_bounds[0] + 2e-4 < 0.051
        assert "holds" in integers.constraints["increasing(flow, duty)"]


def test_a_notebook_gets_the_whole_report(model: Regressor, tmp_path: Path) -> None:
    report = model.report()
    (framed,) = re.findall('srcdoc="([^"]*)"', report._repr_html_())
    assert html.unescape(framed) == report.html
    assert model.inspect()["hash"] in report.html
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == report.html


def test_load_trusts_no_file(run: Run, model: Regressor, valve: pd.DataFrame) -> None:
    model.save("m.celm")
    loaded = celm.load(Path("m.celm"))
    assert (loaded.verdict_, loaded.constraints) == ("proved", model.constraints)
    assert loaded.score(valve, valve["flow"]) == model.score(valve, valve["flow"])
    model.export("json", "m.json")
    run("celm import m.json --out unproved.celm")
    with pytest.warns(CelmWarning, match="unproved"):
        unproved = celm.load("unproved.celm")
    assert (unproved.verdict_, bool(unproved.result_)) == ("unproved", False)
    assert unproved.prove().verdict_ == "proved"
    with pytest.raises(OSError, match="m.celm"):
        model.save("m.celm/inside")


def test_json_keeps_everything_and_is_proved_again(
    model: Regressor, with_memory: Regressor
) -> None:
    for original in (model, with_memory):
        again = celm.from_json(original.export("json"))
        assert (again.verdict_, again.export("json")) == (
            "proved",
            original.export("json"),
        )
    edited = json.loads(model.export("json"))
    edited["linear_weights"][0][0] -= 100
    with pytest.raises(ProofError, match="refuted"):
        celm.from_json(edited)
