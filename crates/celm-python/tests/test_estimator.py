"""`Regressor` as scikit-learn and its users expect it."""

import inspect
import pickle
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import celm
from celm import CelmError, CelmWarning, Regressor

SMALL: dict[str, Any] = {"neurons": 20, "keep": 4, "refine": False}
X = np.random.default_rng(1).uniform(0, 1, (80, 2))
Y = X[:, 0] + X[:, 0] ** 2 - X[:, 1]

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "It has 30 inputs, and the limit is 12. Nor is a weight the same as a repeated "
        "row: the folds and the number of neurons go by the rows."
    ),
}


@pytest.mark.filterwarnings("ignore::celm.CelmWarning")
def test_scikit_learns_own_checks_pass() -> None:
    results = check_estimator(
        Regressor(**SMALL), expected_failed_checks=EXPECTED_FAILURES, on_fail=None
    )
    failed = {
        each["check_name"]: each["exception"]
        for each in results
        if each["status"] in ("failed", "xfail")
    }
    assert len(results) > 40
    assert failed.keys() == EXPECTED_FAILURES.keys(), failed


def test_arrays_get_default_names_and_shapes() -> None:
    one = Regressor(constraints=["increasing(y, x0)"], **SMALL).fit(X, Y)
    assert (one.verdict_, one.inputs_, one.outputs_) == ("proved", ["x0", "x1"], ["y"])
    assert one.predict(X) == pytest.approx(Y, abs=0.05)
    assert one.jacobian(X)[:, 0, 1] == pytest.approx(-1, abs=0.2)
    two = Regressor(**SMALL).fit(X, np.c_[Y, -Y])
    assert (two.verdict_, two.outputs_) == ("unconstrained", ["y0", "y1"])
    assert (two.predict(X).shape, two.jacobian(X).shape) == ((80, 2), (80, 2, 2))


def test_a_dataframes_columns_are_found_by_name(
    model: Regressor, valve: pd.DataFrame
) -> None:
    by_position = model.predict(valve[["duty", "supply"]].to_numpy())
    assert (model.predict(valve[["flow", "supply", "duty"]]) == by_position).all()
    assert list(model.feature_names_in_) == ["duty", "supply"]
    with pytest.raises(CelmError, match="no column `supply`"):
        model.predict(valve.rename(columns={"supply": "other"})[["duty", "other"]])


@pytest.mark.filterwarnings("ignore::celm.CelmWarning")
def test_it_works_in_pipelines_searches_and_other_processes() -> None:
    pipeline = make_pipeline(StandardScaler(), Regressor("increasing(y, x0)", **SMALL))
    assert cross_val_score(pipeline, X, Y, cv=2).min() > 0.98
    grid = {"regressor__keep": np.array([1, 4]), "regressor__ridge": [1e-6, 1e4]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(X, Y, regressor__sample_weight=np.ones(len(X)))
    assert search.best_params_ == {"regressor__keep": 4, "regressor__ridge": 1e-6}


def test_a_pickle_keeps_the_model_and_its_report(
    model: Regressor, valve: pd.DataFrame
) -> None:
    again = pickle.loads(pickle.dumps(model))
    assert (again.predict(valve) == model.predict(valve)).all()
    assert (again.verdict_, again.report().html) == ("proved", model.report().html)


def test_every_key_of_the_spec_that_is_not_about_files_is_a_parameter() -> None:
    def keys_of(table: str) -> set[str]:
        unknown = {"qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq": 1}
        with pytest.raises(CelmError) as caught:
            celm._native.Spec({table: unknown} if table else unknown)
        return set(re.split("the keys here are |, ", str(caught.value))[1:])

    tables = {"model", "paper", "proof"}
    keys = keys_of("").union(*map(keys_of, tables)) - tables - {"data", "test", "csv"}
    assert keys == inspect.signature(Regressor).parameters.keys() - {"threads"}


def test_a_verdict_short_of_a_proof_raises_and_leaves_no_model() -> None:
    estimator = Regressor(**SMALL).fit(X, Y)
    estimator.set_params(constraints=["y >= 1", "y <= 0"])
    with pytest.raises(celm.ProofError, match="infeasible: no model") as caught:
        estimator.fit(X, Y)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.verdict, bool(error.result)) == ("infeasible", False)
    assert error.result.details["conflict"] == ["y >= 1", "y <= 0"]
    assert "infeasible" in error.report.html
    with pytest.raises(NotFittedError):
        estimator.predict(X)


def test_limits_are_held_against_the_test_rows() -> None:
    estimator = Regressor(accept={"y": {"worst": 0.2}}, **SMALL)
    assert estimator.fit(X, Y, test=(X[:9], Y[:9])).result_.details["accepted"]
    with pytest.raises(celm.NotAcceptedError, match="over its limit") as caught:
        estimator.fit(X, Y, test=(X[:9], Y[:9] + 0.3))
    assert not caught.value.result


def test_warnings_name_their_kind_and_rows_at_the_callers_line() -> None:
    spoilt = Y + np.random.default_rng(2).normal(0, 0.02, len(Y))
    spoilt[17] += 3
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always", CelmWarning)
        model = Regressor(loss="robust", **SMALL).fit(X, spoilt)
        model.predict([[0.5, 0.5], [9, 0.5]])
    found: dict[str, Any] = {each.message.kind: each for each in seen}  # type: ignore[union-attr]
    assert found["outliers"].message.rows == [17]
    assert found["clamped"].message.rows == [1]
    assert {each.filename for each in seen} == {__file__}


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Regressor(["increasing(y, x7)"]).fit(X, Y), "x7"),
        (lambda: Regressor(loss="robus").fit(X, Y), 'did you mean "robust"'),  # type: ignore[arg-type]
        (lambda: Regressor(domain={"x0": (1, 0)}).fit(X, Y), "smaller number"),
        (lambda: Regressor(ridge=float("nan")).fit(X, Y), "`ridge` must be"),
        (lambda: Regressor(units={"y": object()}).fit(X, Y), "`y` takes"),  # type: ignore[dict-item]
        (lambda: Regressor().fit(pd.DataFrame({"g": ["a"] * 80}), Y), "column `g`"),
        (lambda: Regressor(threads=0).fit(X, Y), "`threads`"),
        (lambda: Regressor(inputs=["a"]).fit(X, Y), "2 columns for 1 inputs"),
        (lambda: Regressor(group="trial").fit(X, Y), "no column `trial`"),
        (lambda: Regressor(group="x1").fit(X, Y, groups=Y), "not both"),
        (lambda: Regressor().fit(X, Y[1:]), "80 and 79"),
        (lambda: Regressor().fit(X, Y, groups=[1, 2]), "`groups` has the shape"),
        (lambda: Regressor().fit(X, Y, sample_weight=-X[:, 0]), "sample_weight"),
        (lambda: Regressor().fit(X, Y, np.r_[np.nan, X[1:, 0]]), "sample_weight"),
        (lambda: Regressor().fit(np.ones((9, 13)), np.ones(9)), "limit is 12"),
        (lambda: celm.load("absent.celm"), "cannot read absent.celm"),
    ],
)
def test_bad_input_is_refused_with_its_cause(
    attempt: Callable[[], object], cause: str
) -> None:
    with pytest.raises(ValueError, match=cause):
        attempt()
