"""Ties a local worker's life to its sweep's. Imports little, so that it takes hold early."""

import os
import signal
import sys
import threading
import time

from loky import process_executor


def tether(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the sweep takes Ctrl-C, and ends its workers
    # loky would take the data sets and splits that a worker keeps for a leak, and restart it.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    threading.Thread(target=_exit_without, args=(parent,), daemon=True).start()


def _exit_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
