"""Fits small networks to measurements, and proves physical constraints on them."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__
from ._results import (
    CelmError,
    CelmWarning,
    FileError,
    NotAcceptedError,
    ProofError,
    Report,
    Result,
)

__all__ = [
    "CelmError",
    "CelmWarning",
    "FileError",
    "IntegerModel",
    "NotAcceptedError",
    "ProofError",
    "Regressor",
    "Report",
    "Result",
    "__version__",
    "from_json",
    "from_sklearn",
    "load",
]

if TYPE_CHECKING:
    from ._importing import from_json, from_sklearn, load
    from ._integers import IntegerModel
    from ._regressor import Regressor
else:
    # The commands import this package, and scikit-learn would add a second to each.
    _HOMES = {
        "IntegerModel": "._integers",
        "Regressor": "._regressor",
        "from_json": "._importing",
        "from_sklearn": "._importing",
        "load": "._importing",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'celm' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
