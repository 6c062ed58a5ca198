"""Models that were not fitted here: from a model file, from JSON, or from scikit-learn."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._arrays import Array, listed
from ._regressor import Regressor
from ._results import CelmError, Path, Result, warn


def _estimator(model: _native.Model, result: Result) -> Regressor:
    """An estimator whose parameters are what the model file records of its spec."""
    facts = json.loads(model.to_json())
    inputs = [name for name, _ in model.inputs]
    ranges = dict(zip(facts["inputs"], facts["domain"]))
    widths = {
        name: [ranges[gap][1] for gap in gaps]
        for name, gaps in facts.get("memory", {}).items()
    }
    named = inputs + facts["outputs"]
    estimator = Regressor(
        facts["constraints"],
        inputs=inputs,
        outputs=facts["outputs"],
        columns=facts["columns"] or None,
        units={name: unit for name, unit in facts["units"].items() if name in named},
        domain={name: ranges[name] for name in inputs},
        scale=dict.fromkeys(facts["log_inputs"] + facts["log_outputs"], "log"),
        memory=widths,
        run=model.run,
        activation=facts["activation"],
    )
    return estimator._adopt(model, result)


def load(path: Path) -> Regressor:
    """Reads a model file, and proves it afresh.

    If the file has no proof, or its claim does not stand, there is a warning and
    `verdict_` is "unproved".
    """
    model = _native.Model.load(path)
    if why := model.doubt():
        warn(f"{path} is unproved: {why}; call `prove`", "unproved")
        return _estimator(model, Result("unproved", f"unproved: {why}"))
    has_constraints = json.loads(model.to_json())["constraints"]
    verdict = "proved" if has_constraints else "unconstrained"
    return _estimator(model, Result(verdict, f"{verdict}, afresh from {path}"))


def from_json(
    weights: str | Mapping[str, Any], *, time_limit_s: float = 60
) -> Regressor:
    """Rounds a network to f32, as `celm import` does, and proves the constraints in it.

    `weights` is the JSON of `export`, as text or as a dict. In the result, `rounding_`
    has about the most by which that rounding moves each output.
    """
    if not isinstance(weights, str):
        weights = json.dumps(weights, default=lambda array: array.tolist())
    model, rounding, ignored = _native.Model.from_json(weights)
    for key in ignored:
        warn(f'the key "{key}" means nothing to celm', "import")
    unproved = _estimator(model, Result("unproved", "unproved"))
    unproved.rounding_ = np.array(rounding)
    return unproved.prove(time_limit_s=time_limit_s)


def from_sklearn(
    estimator: Any,
    domain: Mapping[str, Sequence[float]] | Sequence[Sequence[float]] | Array,
    *,
    outputs: str | Sequence[str] | None = None,
) -> Regressor:
    """Takes over a fitted `MLPRegressor`, so that `verify` and `prove` can judge it.

    It needs one hidden layer of logistic or tanh units. It may stand at the end of a
    `Pipeline` of scalers, and in a `TransformedTargetRegressor` with a scaler.

    `domain` has a (low, high) for each input, in the units before any scaler. If it is
    a dict, its keys name the inputs. Proofs are of the network rounded to f32, which
    differs from scikit-learn's by up to about `rounding_`.
    """
    hidden, hidden_bias, read_out, bias = _layers(estimator)
    fitted_names = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if isinstance(domain, Mapping):
        inputs = fitted_names or list(domain)
        if set(inputs) != set(domain):
            raise CelmError(f"the keys of `domain` must be `{'`, `'.join(inputs)}`")
        ranges: Sequence[Sequence[float]] | Array = [domain[name] for name in inputs]
    else:
        inputs = fitted_names or [f"x{place}" for place in range(len(hidden))]
        ranges = domain
    if np.shape(ranges) != (len(hidden), 2) or not np.isfinite(ranges).all():
        raise CelmError(
            f"`domain` needs a (low, high) for each of {len(hidden)} inputs"
        )
    if outputs is None:
        outputs = "y" if len(bias) == 1 else [f"y{i}" for i in range(len(bias))]
    return from_json(
        {
            "inputs": inputs,
            "outputs": listed(outputs),
            "domain": np.asarray(ranges, dtype=np.float64),
            "hidden_weights": hidden.T,
            "hidden_bias": hidden_bias,
            "output_weights": read_out.T,
            "output_bias": bias,
        }
    )


def _layers(estimator: Any) -> tuple[Array, Array, Array, Array]:
    """A, a, B and b, such that the estimator predicts σ(x·A + a)·B + b."""
    # Exact types, as a subclass may compute anything.
    if type(estimator) is Pipeline:
        *scalers, last = [step for _, step in estimator.steps]
        hidden, hidden_bias, read_out, bias = _layers(last)
        for scaler in reversed(scalers):
            if scaler not in (None, "passthrough"):
                gain, offset = _affine(scaler)
                hidden, hidden_bias = (hidden.T * gain).T, hidden_bias + offset @ hidden
        return hidden, hidden_bias, read_out, bias
    if type(estimator) is TransformedTargetRegressor:
        check_is_fitted(estimator)
        hidden, hidden_bias, read_out, bias = _layers(estimator.regressor_)
        gain, offset = _affine(estimator.transformer_)
        return hidden, hidden_bias, read_out / gain, (bias - offset) / gain
    if type(estimator) is not MLPRegressor:
        raise CelmError(f"celm takes an MLPRegressor, not a {type(estimator).__name__}")
    check_is_fitted(estimator)
    if len(estimator.coefs_) != 2:
        raise CelmError(f"celm takes one hidden layer, not {len(estimator.coefs_) - 1}")
    if estimator.out_activation_ != "identity":
        raise CelmError(f"celm takes a linear output, not {estimator.out_activation_}")
    hidden, read_out, hidden_bias, bias = (
        np.asarray(part, dtype=np.float64)
        for part in estimator.coefs_ + estimator.intercepts_
    )
    if estimator.activation == "logistic":
        return hidden, hidden_bias, read_out, bias
    if estimator.activation == "tanh":
        # tanh(z) = 2·σ(2z) − 1
        return 2 * hidden, 2 * hidden_bias, 2 * read_out, bias - read_out.sum(axis=0)
    raise CelmError(f"celm takes logistic or tanh units, not {estimator.activation}")


def _affine(scaler: Any) -> tuple[Array, Array]:
    """The gain and offset of each column, such that the scaler gives gain·x + offset."""
    kind = type(scaler)
    if kind not in (StandardScaler, RobustScaler, MinMaxScaler, MaxAbsScaler):
        raise CelmError(
            f"celm takes StandardScaler, RobustScaler, MinMaxScaler and MaxAbsScaler, not {kind.__name__}"
        )
    if getattr(scaler, "clip", False):
        raise CelmError(f"a {kind.__name__} with clip=True is not linear")
    check_is_fitted(scaler)
    ones = np.ones(scaler.n_features_in_)
    scale = ones if scaler.scale_ is None else ones * scaler.scale_
    if kind is MinMaxScaler:
        return scale, ones * scaler.min_
    centre = 0.0
    if kind is StandardScaler and scaler.with_mean:
        centre = scaler.mean_
    elif kind is RobustScaler and scaler.with_centering:
        centre = scaler.center_
    return 1 / scale, -centre / scale
