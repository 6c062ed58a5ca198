"""The scikit-learn estimator. It turns parameters into a spec, and arrays into rows."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from sklearn.utils import Tags

from . import _native
from ._arrays import Data, Table, headers_of, listed, numbers, picked, require_column
from ._fitted import Fitted
from ._results import (
    CelmError,
    NotAcceptedError,
    ProofError,
    Report,
    pass_on_warnings,
    result_of,
)

if TYPE_CHECKING:
    from typing_extensions import Self

# The spec's table for each parameter that is not at its top.
_TABLES = {
    "model": "neurons keep refine ridge loss seed activation method solver",
    "paper": "bip_mean samples_per_round rejection_trials sampling",
    "proof": "tolerance time_limit_s",
}


class Regressor(Fitted):
    """Fits a small network, and proves that it obeys the constraints everywhere.

    Each parameter but `threads` is the spec's key of that name, and `None` leaves the
    spec's default. The manual's page on the spec describes them in full.

    Parameters
    ----------
    constraints : list of str
        What must be proved, such as "increasing(y, x0)" or "0 <= y <= 1".
    inputs, outputs : list of str
        These choose among a DataFrame's columns, or name an array's. By default the names
        are the data's own, or else x0, x1, … and y, or y0, y1, ….
    group, run, weight : str
        Columns of the DataFrame X, in place of the arguments of `fit`.
    columns, units, domain, scale, memory, accept, rows : dict
        The spec's tables, as in `domain={"x0": (0, 1)}` or `scale={"R": "log"}`.
    neurons, keep, refine, ridge, loss, seed, activation, method, solver
        The keys of `[model]`.
    bip_mean, samples_per_round, rejection_trials, sampling
        The keys of `[paper]`.
    tolerance, time_limit_s
        The keys of `[proof]`.
    threads : int
        By default one for each core. It changes the model only if time runs short.

    Attributes
    ----------
    verdict_ : str
        "proved" or "unconstrained". Only `load` can give "unproved", with a warning.
    result_ : Result
        The verdict in words, and in `details` what `celm train --json` prints.
    inputs_, outputs_ : list of str
        The names that constraints use.
    """

    def __init__(
        self,
        constraints: str | Sequence[str] | None = None,
        *,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        group: str | None = None,
        run: str | None = None,
        weight: str | None = None,
        columns: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        domain: Mapping[str, Sequence[float]] | None = None,
        scale: Mapping[str, str] | None = None,
        memory: Mapping[str, str | Sequence[float]] | None = None,
        accept: Mapping[str, Mapping[str, float]] | None = None,
        rows: Mapping[str, object] | None = None,
        neurons: int | None = None,
        keep: int | Literal["auto", "all"] | None = None,
        refine: bool | Literal["auto"] | None = None,
        ridge: float | Literal["auto"] | None = None,
        loss: Literal["squared", "robust", "relative", "worst"] | None = None,
        seed: int | None = None,
        activation: Literal["table", "micromath"] | None = None,
        method: Literal["default", "paper"] | None = None,
        solver: Literal["qp", "pinv", "annealing", "swarm"] | None = None,
        bip_mean: float | None = None,
        samples_per_round: int | None = None,
        rejection_trials: int | None = None,
        sampling: Literal["rejection", "random"] | None = None,
        tolerance: float | Literal["auto"] | None = None,
        time_limit_s: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.constraints = constraints
        self.inputs = inputs
        self.outputs = outputs
        self.group = group
        self.run = run
        self.weight = weight
        self.columns = columns
        self.units = units
        self.domain = domain
        self.scale = scale
        self.memory = memory
        self.accept = accept
        self.rows = rows
        self.neurons = neurons
        self.keep = keep
        self.refine = refine
        self.ridge = ridge
        self.loss = loss
        self.seed = seed
        self.activation = activation
        self.method = method
        self.solver = solver
        self.bip_mean = bip_mean
        self.samples_per_round = samples_per_round
        self.rejection_trials = rejection_trials
        self.sampling = sampling
        self.tolerance = tolerance
        self.time_limit_s = time_limit_s
        self.threads = threads

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        groups: Data = None,
        *,
        runs: Data = None,
        test: tuple[Data, Data] | None = None,
    ) -> "Self":
        """Fits and proves. It releases the GIL, and Ctrl-C stops it.

        Rows with the same label in `groups` are held out together. Each change in `runs`
        starts a run. `test` is a pair (X, y) that is scored and never fitted.

        Raises `ProofError` unless the verdict is proved or unconstrained, and
        `NotAcceptedError` if a limit of `accept` is missed. There is then no model.
        """
        self._forget()
        if y is None:
            raise CelmError("fit requires y to be passed, but the target y is None")
        keys = self._keys()
        keys["inputs"], keys["outputs"] = self._input_names(X), self._output_names(y)
        table = self._table(X, y, keys, fewest_rows=2)
        if sample_weight is not None:
            weights = numbers(sample_weight, "sample_weight", ensure_2d=False)
            if not weights.any():
                raise CelmError("every `sample_weight` is zero")
        for key, argument, values in [
            ("weight", "sample_weight", sample_weight),
            ("group", "groups", groups),
            ("run", "runs", runs),
        ]:
            if values is not None:
                if key in keys:
                    raise CelmError(f"give either `{key}` or `{argument}`, not both")
                keys[key] = argument
                while keys[key] in table.headers:
                    keys[key] += "_"
                table.add(keys[key], values, is_label=key != "weight")
        spec = _native.Spec(keys)
        self._add_columns(table, X, spec, [self.weight, self.group, self.run])
        test_rows = None
        if test is not None:
            test_table = self._table(*test, keys, fewest_rows=1)
            has_run = self.run and self._header(self.run) in (headers_of(test[0]) or ())
            self._add_columns(test_table, test[0], spec, [self.run] if has_run else [])
            test_rows = test_table.rows()

        training = spec.train(table.rows(), test_rows, self.threads)
        outcome = training.outcome()
        result, report = result_of(outcome), Report(training)
        pass_on_warnings(result.details)
        if outcome.model is None:
            is_proved = result.verdict in ("proved", "unconstrained")
            raise (NotAcceptedError if is_proved else ProofError)(result, report)
        if headers_of(X) is not None:
            headers = [header for _, header in outcome.model.inputs]
            self.feature_names_in_ = np.array(headers, dtype=object)
        return self._adopt(outcome.model, result, report)

    def _keys(self) -> dict[str, Any]:
        given = self.get_params(deep=False).items()
        keys = {key: value for key, value in given if value is not None}
        keys.pop("threads", None)
        if isinstance(self.constraints, str):
            keys["constraints"] = [self.constraints]
        for table, names in _TABLES.items():
            keys[table] = {key: keys.pop(key) for key in names.split() if key in keys}
        return keys

    def _header(self, name: str) -> str:
        return (self.columns or {}).get(name, name)

    def _name(self, header: str) -> str:
        names = {each: name for name, each in (self.columns or {}).items()}
        return names.get(header, header)

    def _input_names(self, X: Data) -> list[str]:
        if self.inputs is not None:
            return listed(self.inputs)
        if headers := headers_of(X):
            others = (self.group, self.run, self.weight)
            return [name for name in map(self._name, headers) if name not in others]
        width = numbers(X, "X", ensure_all_finite=False).shape[1]
        return [f"x{place}" for place in range(width)]

    def _output_names(self, y: Data) -> list[str]:
        if self.outputs is not None:
            return listed(self.outputs)
        if headers := headers_of(y):
            return [self._name(header) for header in headers]
        if isinstance(header := getattr(y, "name", None), str) and header:
            return [self._name(header)]
        width = numbers(y, "y", ensure_2d=False, ensure_all_finite=False).shape[1]
        return ["y"] if width == 1 else [f"y{place}" for place in range(width)]

    def _table(self, X: Data, y: Data, keys: dict[str, Any], fewest_rows: int) -> Table:
        """The inputs and outputs. Only a raw log, which has `rows`, may have gaps."""
        headers, parts = [], []
        for name, data, key in [("X", X, "inputs"), ("y", y, "outputs")]:
            columns = [(each, self._header(each)) for each in keys[key]]
            part = numbers(
                picked(data, columns),
                name,
                ensure_2d=name == "X",
                ensure_all_finite="allow-nan" if self.rows else True,
                ensure_min_samples=fewest_rows,
            )
            if part.shape[1] != len(columns):
                counts = f"{part.shape[1]} columns for {len(columns)} {key}"
                raise CelmError(f"{name} has {counts}")
            headers += [header for _, header in columns]
            parts.append(part)
        return Table(headers, *parts)

    def _add_columns(
        self, table: Table, X: Data, spec: _native.Spec, names: list[str | None]
    ) -> None:
        """Adds the columns of X that `names` and the rules of `rows` call for."""
        labels = [self._header(name) for name in (self.group, self.run) if name]
        named = [self._header(name) for name in names if name]
        for header in named + spec.tested_headers():
            if header not in table.headers:
                values = X[require_column(X, header)]
                table.add(header, values, is_label=header in labels)
