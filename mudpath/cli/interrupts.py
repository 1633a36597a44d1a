"""Ctrl-C that always ends the command."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_INTERRUPTED = 130
_RETRY_SECONDS = 0.02


@contextmanager
def certain_interrupts() -> Iterator[None]:
    """Python drops an exception that is raised in a finaliser or a callback from C, and numba's
    compiler spends much of its time in both. A dropped interrupt is sent again."""
    asked, report = threading.Event(), sys.unraisablehook

    def interrupt(*_: Any) -> None:
        asked.set()
        raise KeyboardInterrupt

    def resend(dropped: Any) -> None:
        if not asked.is_set():
            report(dropped)
        elif dropped.exc_type is KeyboardInterrupt:
            threading.Timer(_RETRY_SECONDS, _thread.interrupt_main).start()

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = resend
    try:
        yield
    except BaseException:
        if not asked.is_set():  # Otherwise it is whatever the half-done work made of the interrupt.
            raise
    if asked.is_set():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second one need not wait for threads.
        sys.exit(_INTERRUPTED)
