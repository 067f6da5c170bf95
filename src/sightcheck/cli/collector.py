"""Python's garbage collector, set for a process that imports large libraries and then ends."""

import atexit
import gc


def spare_the_collector() -> None:
    # Imports and samples make millions of lasting objects. This is Python 3.13's default; a far higher one
    # would let pictures and tensors that are caught in cycles pile up.
    gc.set_threshold(2000)
    atexit.register(gc.freeze)  # the last collection would take half a second to free what exit frees anyway
