"""The commands `celm` and `celm-check`. `python -m celm` is the first of them."""

import signal
import sys

from . import _native


def _arguments() -> list[str]:
    """Also gives Ctrl-C back to the system, as Python's handler would wait for Rust."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return sys.argv[1:]


def celm() -> int:
    return _native.run_celm(_arguments())


def celm_check() -> int:
    return _native.run_celm_check(_arguments())


if __name__ == "__main__":
    sys.exit(celm())
