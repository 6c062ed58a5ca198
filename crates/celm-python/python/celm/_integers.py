"""A model in integer arithmetic, for chips with no FPU."""

from . import _native
from ._arrays import Array, Data, matrix, shape_of_y, unpacked
from ._results import Path, warn


class IntegerModel:
    """What `Regressor.to_integers` gives: a lookup table, or a network in fixed point.

    Attributes
    ----------
    error_bounds : list of float
        For each output, the proved distance from the model's exact function.
    constraints : dict of str to str
        For each constraint, what is proved of the integers.
    data_bytes : int
        The size of the header's constant data.
    """

    def __init__(self, model: _native.Model, integers: _native.Integers) -> None:
        self._model, self._integers = model, integers
        self.error_bounds = integers.error_bounds
        self.constraints = {text: status for text, status, _ in integers.constraints}
        self.data_bytes = integers.data_bytes
        for text, status, is_proved in integers.constraints:
            if not is_proved:
                warn(f"for the integers, `{text}` {status}", "integers")

    def predict(self, X: Data) -> Array:
        """The outputs that a device gives at the counts nearest to `X`."""
        x = matrix(X, self._model.inputs)
        shape = shape_of_y(len(x), len(self._model.outputs))
        return unpacked(self._integers.predict(x.tobytes()), shape)

    def header(self, prefix: str = "celm") -> str:
        """One C header, whose names start with `prefix`."""
        return self._integers.header(prefix)

    def save(self, path: Path) -> None:
        """Writes the binary file that the crate `elm-embedded` loads."""
        _native.write(path, self._integers.to_bytes())
