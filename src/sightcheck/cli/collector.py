"""Python's garbage collector, set for a process that imports large libraries and then ends."""

import atexit
import gc


def spare_the_collector() -> None:
    # Imports and samples make millions of lasting objects, and each full collection visits them all.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)  # the last collection would take half a second to free what exit frees anyway
