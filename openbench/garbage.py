"""The garbage collector's settings for a process that is openbench's own."""

import atexit
import gc


def collect_rarely() -> None:
    """Full collections among the libraries' objects take a third of starting and exiting."""
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1000)
    atexit.register(gc.freeze)
