"""The ONNX export, in ONNX's own checker and in onnxruntime."""

import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import tomllib

import celm
from celm import Regressor

pytestmark = pytest.mark.filterwarnings("ignore::celm.CelmWarning")

TASKS = ["auto-mpg", "battery", "bellows", "bha-simulated", "membrane", "thermocouple"]


def assert_agreement(model: Regressor, inside: np.ndarray) -> None:
    file = model.export("onnx")
    onnx.checker.check_model(file, full_check=True)
    x = np.vstack([inside, 3 * inside[:5], -inside[:5]]).astype(np.float32)
    (theirs,) = onnxruntime.InferenceSession(file).run(["y"], {"x": x})
    ours = model.predict(x).reshape(theirs.shape)
    distance = np.abs(theirs - ours).max(axis=0)
    bound = np.array(model.result_.details["error_bound"]["values"])
    print(
        "of the range:",
        distance / np.ptp(ours, axis=0),
        "of the bound:",
        distance / bound,
    )
    # Nothing proves this of onnxruntime, but it is what f32 accuracy means for these weights.
    assert (distance <= 2 * bound).all()
    assert (distance <= 1e-5 * np.ptp(ours, axis=0)).all()


@pytest.mark.skipif("CELM_DATA" not in os.environ, reason="CELM_DATA is not set")
@pytest.mark.parametrize("task", TASKS)
def test_onnxruntime_agrees_on_the_six_tasks(task: str) -> None:
    folder = Path(os.environ["CELM_DATA"], task)
    spec = tomllib.loads((folder / "spec.toml").read_text())
    data = pd.read_csv(folder / spec.pop("data"))
    model = Regressor(**spec).fit(data, data)
    assert model.verdict_ == "proved"
    assert_agreement(model, pd.read_csv(folder / "test.csv")[spec["inputs"]].to_numpy())


@pytest.mark.parametrize("neurons", [0, 3])
@pytest.mark.parametrize("logs", ["", "b q", "a b p q"])
def test_onnxruntime_agrees_with_any_scales(logs: str, neurons: int) -> None:
    rng = np.random.default_rng(3)
    weights = {
        "inputs": ["a", "b"],
        "outputs": ["p", "q"],
        "log_inputs": [name for name in "ab" if name in logs],
        "log_outputs": [name for name in "pq" if name in logs],
        "domain": [[0.1 if "a" in logs else -2, 2], [0.5, 2]],
        "hidden_weights": rng.normal(size=(neurons, 2)),
        "hidden_bias": rng.normal(size=neurons),
        "output_weights": rng.normal(size=(2, neurons)),
        "linear_weights": rng.normal(size=(2, 2)),
        "output_bias": [0.5, -1],
    }
    assert_agreement(celm.from_json(weights), rng.uniform(0.5, 2, (50, 2)))


def test_the_file_describes_itself(model: Regressor, with_memory: Regressor) -> None:
    file = onnx.load_from_string(model.export("onnx"))
    assert "rounding bound does not cover" in file.doc_string
    facts = {entry.key: entry.value for entry in file.metadata_props}
    assert (facts["inputs"], facts["output_units"]) == (
        '["duty","supply"]',
        '["L/min"]',
    )
    with pytest.raises(celm.CelmError, match="memory"):
        with_memory.export("onnx")
