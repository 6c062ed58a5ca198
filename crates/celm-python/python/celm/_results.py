"""What comes back besides numbers: verdicts, reports, errors and warnings."""

import html
import json
import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native

Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict. It is true only on success, and prints as the command would say it.

    `details` is what the command prints with `--json`.
    """

    verdict: str
    text: str
    details: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        is_success = self.verdict in ("proved", "unconstrained", "confirmed")
        return is_success and self.details.get("accepted", True)

    def __repr__(self) -> str:
        return self.text


def result_of(outcome: _native.Outcome) -> Result:
    details = json.loads(outcome.json)
    return Result(details["verdict"], outcome.text, details)


class Report:
    """The report of a fit, as one HTML page. A notebook shows it inline."""

    def __init__(self, page: _native.Training | str) -> None:
        self._page = page

    @property
    def html(self) -> str:
        """The page. It is drawn when it is first needed, which a grid search never does."""
        if not isinstance(self._page, str):
            self._page = self._page.report()
        return self._page

    def save(self, path: Path) -> None:
        """Writes the page to a file."""
        _native.write(path, self.html.encode())

    def __reduce__(self) -> tuple[type["Report"], tuple[str]]:
        return Report, (self.html,)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles out of the notebook.
        return (
            '<iframe title="celm report" sandbox style="width: 100%; height: 80vh; '
            f'min-height: 600px; border: 0" srcdoc="{html.escape(self.html)}"></iframe>'
        )


class CelmError(ValueError):
    """Something that you must put right. The message names the cause and the place."""


class FileError(CelmError, OSError):
    """A file cannot be read or written."""


class _Failure(CelmError):
    def __init__(self, result: Result, report: Report | None = None) -> None:
        super().__init__(result.text)
        self.result = result
        self.verdict = result.verdict
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.result, self.report)


class ProofError(_Failure):
    """The `verdict` is refuted, infeasible or undecided.

    `result` has the details. After a fit, `report` shows where it failed.
    """


class NotAcceptedError(_Failure):
    """The model is proved, but misses a limit of `accept`. See `result` and `report`."""


class CelmWarning(UserWarning):
    """Something to know before relying on a model.

    `kind` says what it is about, and `rows` has the positions of the rows concerned.
    """

    def __init__(self, message: str, kind: str = "", rows: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.rows = list(rows)


def warn(message: str, kind: str, rows: Sequence[int] = ()) -> None:
    """Warns at the first line of code outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(CelmWarning(message, kind, rows), stacklevel=level)


def pass_on_warnings(details: dict[str, Any]) -> None:
    """Warns of all that `celm train` or `celm trim` would."""
    for part in (details, details.get("test", {})):
        for message in part.get("data", {}).get("warnings", []):
            warn(message, "data")
    for each in details.get("warnings", []):
        if isinstance(each, str):
            warn(each, "trim")
        else:
            # As in a file, the headers are line 1.
            rows = [line - 2 for line in each.get("lines", [])]
            warn(each["message"], each["kind"], rows)
