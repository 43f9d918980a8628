"""What a worker process of this machine does first, before it imports torch."""

import os
import time
from threading import Thread

from openbench.garbage import collect_rarely


def start_worker(parent: int) -> None:
    """A killed command leaves no worker behind."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    collect_rarely()
    if os.name == "posix":  # on Windows, a virtual environment's launcher stands between the two
        Thread(target=watch, daemon=True).start()
