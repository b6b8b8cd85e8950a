"""The `xlreg` command. When the machine fails it, the user sees a sentence and no traceback."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable

_OUT_OF_MEMORY = (
    "Error: the computer has run out of memory. Close other programs, or use fewer rows or terms."
)


def main() -> None:
    # While libraries load there is nothing to tidy, and numpy would report Ctrl-C as a broken
    # install. So the system is left to end the process. That is why they are imported below.
    _when_told_to_stop(signal.SIG_DFL)
    # A run is short and makes few cycles, so looking for them would only cost a tenth of its time.
    gc.disable()
    atexit.register(gc.freeze)
    # numpy's idle threads would spin for a tenth of a second, and slow the work between products.
    # They now sleep after 2^22 cycles, which is about a millisecond.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    try:
        _shun_polars_if_memory_is_capped()
        _shun("PIL")  # openpyxl loads it where it is installed, for pictures that we never add.
        from xlreg.cli import commands, terminal

        # From here on, unwind: that removes a file half written and gives back the cursor.
        _when_told_to_stop(lambda number, _: sys.exit(128 + number))
        terminal.escape_unprintable()
        # On Windows the arguments would be expanded as file patterns, which mangles "a*b".
        commands.app(prog_name="xlreg", windows_expand_args=False)
    except MemoryError:
        sys.exit(_OUT_OF_MEMORY)
    except ImportError as error:
        cause = str(error).strip().rpartition("\n")[2]
        sys.exit(f"Error: a library did not load ({cause}). Free some memory, or reinstall xlreg.")
    except OSError as error:
        sys.exit(f"Error: {error}")
    finally:
        _when_told_to_stop(signal.SIG_DFL)


def _when_told_to_stop(action: signal.Handlers | Callable[[int, object], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        # A shell starts a background job with Ctrl-C ignored, and that choice stands.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, action)


def _shun_polars_if_memory_is_capped() -> None:
    """It reserves gigabytes that it never uses, and aborts the process if it cannot have them."""
    if sys.platform != "win32":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            _shun("polars")


def _shun(library: str) -> None:
    """From here on, it seems not to be installed."""
    sys.modules[library] = None  # type: ignore[assignment]
