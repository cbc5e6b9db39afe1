"""What the command needs before all else. The package imports this first; other programs see no change."""

import atexit
import gc
import os
import signal
import sys
from typing import Any

_before: Any = None


def _stop(*_: object) -> None:
    os.write(2, b"propriety: stopped.\n")
    os._exit(130)  # nothing has been written yet, and an import could turn an exception into one of its own


def loaded() -> None:
    """Give Ctrl-C back its usual meaning, so that a run can tidy up."""
    if _before is not None:
        signal.signal(signal.SIGINT, _before)


# While `python -m NAME` looks for its module, the first argument is "-m".
_program = sys.orig_argv[-len(sys.argv)] if sys.argv[:1] == ["-m"] else os.path.basename("".join(sys.argv[:1]))
if _program in ("propriety", "propriety.exe"):
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that numpy can reuse what reading has freed
    bytes(30_000_000)  # once glibc has freed a large block it reuses memory, and arrays need no fresh pages
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    atexit.register(gc.freeze)  # so that none of them is searched again on the way out
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _before = signal.signal(signal.SIGINT, _stop)
