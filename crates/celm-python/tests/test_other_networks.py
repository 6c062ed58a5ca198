"""Networks from scikit-learn."""

from typing import Any

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)

from celm import CelmError, from_sklearn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

DOMAIN = [(10.0, 30.0), (-1.0, 2.0)]
X = np.random.default_rng(0).uniform(*np.transpose(DOMAIN), (150, 2))
Y = np.sqrt(X[:, 0]) - 0.5 * X[:, 1]


def network(activation: str = "tanh", layers: tuple[int, ...] = (3,)) -> Any:
    return MLPRegressor(
        hidden_layer_sizes=layers,
        activation=activation,
        solver="lbfgs",
        max_iter=60,
        random_state=0,
    )


@pytest.mark.parametrize(
    "estimator",
    [
        network("logistic"),
        network("tanh"),
        make_pipeline(StandardScaler(), network("logistic")),
        make_pipeline(StandardScaler(with_mean=False), network()),
        make_pipeline(StandardScaler(with_std=False), network()),
        make_pipeline(MinMaxScaler((-1, 3)), "passthrough", network()),
        make_pipeline(RobustScaler(), MaxAbsScaler(), network()),
        TransformedTargetRegressor(
            make_pipeline(MinMaxScaler(), network()), transformer=StandardScaler()
        ),
    ],
)
def test_the_function_is_the_same(estimator: Any) -> None:
    for y in (Y, np.c_[Y, X[:, 1] ** 2]):
        model = from_sklearn(estimator.fit(X, y), DOMAIN)
        bound = model.rounding_ + model.result_.details["error_bound"]["values"]
        assert (np.abs(model.predict(X) - estimator.predict(X)) <= bound).all()
        assert bound.max() < 1e-3


def test_constraints_are_proved_or_refuted() -> None:
    estimator = make_pipeline(StandardScaler(), network()).fit(X, Y)
    model = from_sklearn(estimator, dict(zip("ab", DOMAIN)), outputs="out")
    assert (
        model.prove(["increasing(out, a)", "decreasing(out, b)"]).verdict_ == "proved"
    )
    (refuted,) = model.verify("out <= 5").details["constraints"]
    assert estimator.predict([refuted["witness"]]) > 5


@pytest.mark.parametrize(
    ("estimator", "domain", "cause"),
    [
        (network("relu"), DOMAIN, "not relu"),
        (network(layers=(2, 2)), DOMAIN, "one hidden layer"),
        (make_pipeline(MinMaxScaler(clip=True), network()), DOMAIN, "clip"),
        (
            make_pipeline(QuantileTransformer(n_quantiles=9), network()),
            DOMAIN,
            "not Quantile",
        ),
        (network(), DOMAIN[:1], "each of 2 inputs"),
    ],
)
def test_any_other_network_is_refused(estimator: Any, domain: Any, cause: str) -> None:
    with pytest.raises(CelmError, match=cause):
        from_sklearn(estimator.fit(X, Y), domain)
