"""All that an estimator can do once it has a model."""

import copy
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._arrays import (
    Array,
    Data,
    Table,
    headers_of,
    listed,
    matrix,
    numbers,
    run_starts,
    shape_of_y,
    unpacked,
)
from ._integers import IntegerModel
from ._results import (
    CelmError,
    Path,
    ProofError,
    Report,
    Result,
    pass_on_warnings,
    result_of,
)

if TYPE_CHECKING:
    from typing_extensions import Self


class Fitted(RegressorMixin, BaseEstimator):
    """The methods of `Regressor` that need a model."""

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _adopt(
        self, model: _native.Model, result: Result, report: Report | None = None
    ) -> "Self":
        self._model_, self._report_ = model, report
        self.result_ = result
        self.verdict_ = result.verdict
        self.inputs_ = [name for name, _ in model.inputs]
        self.outputs_ = [name for name, _ in model.outputs]
        self.n_features_in_ = len(self.inputs_)
        return self

    def _derived(self, outcome: _native.Outcome) -> "Self":
        """A copy with the model that came of a proof."""
        result = result_of(outcome)
        pass_on_warnings(result.details)
        if outcome.model is None:
            raise ProofError(result)
        return copy.copy(self)._adopt(outcome.model, result)

    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model_

    def _starts(self, X: Data, runs: Data, rows: int) -> list[int]:
        column = self._model_.run
        if runs is None and column in (headers_of(X) or ()):
            runs = X[column]
        return run_starts(runs, rows)

    def predict(self, X: Data, *, runs: Data = None) -> Array:
        """The very numbers that a device computes in f32, in one dimension for one output.

        A DataFrame's columns are found by name. Inputs outside the domain are clamped,
        with a warning. With memory, rows are in time order, and the state starts afresh
        with each call and at each change of `runs`, or else of the model's `run` column.
        """
        model = self._fitted()
        x = matrix(X, model.inputs)
        results = model.predict(x.tobytes(), self._starts(X, runs, len(x)), False)
        return unpacked(results, shape_of_y(len(x), len(model.outputs)))

    def jacobian(self, X: Data, *, runs: Data = None) -> Array:
        """The slopes, in the shape (rows, outputs, inputs). Otherwise as `predict`.

        With memory, they are those for going on in the last direction.
        """
        model = self._fitted()
        x = matrix(X, model.inputs)
        results = model.predict(x.tobytes(), self._starts(X, runs, len(x)), True)
        return unpacked(results, (len(x), len(model.outputs), x.shape[1]))

    def solve_for(
        self,
        input: str,
        y: Data,
        X: Data = None,
        *,
        output: str | None = None,
        runs: Data = None,
    ) -> Array:
        """The values of `input` that give the wanted outputs `y`. `X` has the other inputs.

        It needs a proved direction, and `output` chooses if several outputs have one.
        An output out of reach gives the nearest end of the domain, with a warning.
        """
        model = self._fitted()
        if input not in self.inputs_:
            known = "`, `".join(self.inputs_)
            raise CelmError(f"`{input}` is not an input; choose from `{known}`")
        place, wanted = self.inputs_.index(input), np.atleast_1d(y)
        x = numbers(wanted, "y", ensure_2d=False)
        if x.shape[1] > 1:
            raise CelmError("y must have the wanted values of just one output")
        if others := model.inputs[:place] + model.inputs[place + 1 :]:
            if X is None:
                raise CelmError(f"solving for `{input}` needs the other inputs, as X")
            known_inputs = matrix(X, others)
            if len(known_inputs) != len(x):
                raise CelmError("X and y have different numbers of rows")
            x = np.insert(known_inputs, place, x[:, 0], axis=1)
        results = model.solve(x.tobytes(), self._starts(X, runs, len(x)), place, output)
        trouble = "were out of reach and got the nearest end, or had an input clamped"
        return unpacked(results, (len(x),), trouble)

    def verify(
        self, constraints: str | Sequence[str] = (), *, time_limit_s: float = 60
    ) -> Result:
        """Proves or refutes these constraints, or else the stored ones. No verdict raises."""
        model = self._fitted()
        return result_of(model.verify(listed(constraints), False, False, time_limit_s))

    def prove(
        self,
        constraints: str | Sequence[str] = (),
        *,
        replace: bool = False,
        time_limit_s: float = 60,
    ) -> "Self":
        """A copy that stores these constraints too, or with `replace` only these.

        Raises `ProofError` unless all of them are proved.
        """
        model = self._fitted()
        outcome = model.verify(listed(constraints), True, replace, time_limit_s)
        proved = self._derived(outcome)
        texts = [each["text"] for each in proved.result_.details["constraints"]]
        proved.set_params(constraints=texts)
        return proved

    def check(
        self, constraints: str | Sequence[str] = (), *, time_limit_s: float = 60
    ) -> Result:
        """Asks the second checker. Its verdict is confirmed, not confirmed or violated."""
        account = self._fitted().check(listed(constraints), time_limit_s)
        return Result(account[-1], "\n".join(account))

    def trim(
        self, X: Data, y: Data, *, serial: str | None = None, time_limit_s: float = 60
    ) -> "Self":
        """A copy with a gain and an offset fitted to a few rows of one unit, proved again."""
        model = self._fitted()
        headers = [header for _, header in model.inputs + model.outputs]
        table = Table(headers, matrix(X, model.inputs), matrix(y, model.outputs, "y"))
        if model.run not in headers and model.run in (headers_of(X) or ()):
            table.add(str(model.run), X[model.run], is_label=True)
        return self._derived(model.trim(table.rows(), serial, time_limit_s))

    def inspect(self) -> dict[str, Any]:
        """What `celm inspect --json` prints: domain, constraints, bounds, costs and more."""
        facts: dict[str, Any] = json.loads(self._fitted().inspect())
        return facts

    def report(self) -> Report:
        """The report of the fit, which a notebook shows inline."""
        self._fitted()
        if self._report_ is None:
            raise CelmError("only a model that comes straight from `fit` has a report")
        return self._report_

    def save(self, path: Path) -> None:
        """Writes the model file, which `load` and the commands read."""
        _native.write(path, self._fitted().to_bytes())

    def to_integers(
        self,
        format: Literal["table", "fixed"],
        *,
        counts: str | Sequence[str] = (),
        max_error: float | str | None = None,
        max_bytes: int | None = None,
    ) -> IntegerModel:
        """The model as a lookup table or in fixed point, with what is proved of that.

        `counts` names the inputs that already are whole numbers. A table's `max_error`
        is in the output's units, or a share of its range as in "0.1%".
        """
        model = self._fitted()
        if format not in ("table", "fixed"):
            raise CelmError(f'the format is "table" or "fixed", not {format!r}')
        error = None if max_error is None else str(max_error)
        is_table = format == "table"
        integers = _native.Integers(model, is_table, listed(counts), error, max_bytes)
        return IntegerModel(model, integers)

    @overload
    def export(self, format: Literal["onnx"], path: Path | None = None) -> bytes: ...

    @overload
    def export(
        self,
        format: Literal["c", "table", "fixed", "json"],
        path: Path | None = None,
        *,
        prefix: str = "celm",
        **options: Any,
    ) -> str: ...

    def export(
        self,
        format: Literal["c", "table", "fixed", "json", "onnx"],
        path: Path | None = None,
        *,
        prefix: str = "celm",
        **options: Any,
    ) -> str | bytes:
        """What `celm export` prints. With a `path`, it is also written there.

        "table" and "fixed" take the options of `to_integers`. With "onnx", the rounding
        bound does not cover the arithmetic of whatever runs the file.
        """
        model = self._fitted()
        contents: str | bytes
        if format == "table" or format == "fixed":
            contents = self.to_integers(format, **options).header(prefix)
        elif options:
            raise CelmError(f"the format {format!r} takes no `{next(iter(options))}`")
        elif format == "c":
            contents = model.to_c(prefix)
        elif format == "json":
            contents = model.to_json() + "\n"
        elif format == "onnx":
            contents = model.to_onnx()
        else:
            known = '"c", "table", "fixed", "json" or "onnx"'
            raise CelmError(f"the format is {known}, not {format!r}")
        if path is not None:
            file = contents.encode() if isinstance(contents, str) else contents
            _native.write(path, file)
        return contents
