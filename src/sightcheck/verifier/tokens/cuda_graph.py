"""Launch a function's kernels as one CUDA graph. Python is slower to launch them than a GPU to run them."""

import threading
from collections.abc import Callable

import torch
from torch import Tensor


class _Recorder(threading.local):
    """A thread's graphs take turns in one pool of memory, which lasts as long as any of them does."""

    def __init__(self) -> None:
        self._stream: torch.cuda.Stream | None = None
        self._last: torch.cuda.CUDAGraph | None = None

    def record(self, run: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        self._stream = self._stream or torch.cuda.Stream()
        graph = torch.cuda.CUDAGraph()
        # Not `torch.cuda.graph`, which first hands back all the memory that the next update needs again.
        with torch.cuda.stream(self._stream):
            graph.capture_begin(self._last.pool() if self._last else None, capture_error_mode="thread_local")
            try:
                output = run()
            finally:
                graph.capture_end()
        self._last = graph
        return graph, output


_RECORDER = _Recorder()


class Replay:
    """Calls a function, records its second call with the same shapes, and replays that from then on.

    The function must do the same each time, and never wait for the GPU. A thread uses one at a time.
    """

    def __init__(self) -> None:
        self._inputs: list[Tensor] = []
        self._recorded: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def __call__(self, run: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        if [given.shape for given in inputs] != [held.shape for held in self._inputs]:
            self._inputs, self._recorded = [given.clone() for given in inputs], None
            return run(*inputs)
        for held, given in zip(self._inputs, inputs, strict=True):
            held.copy_(given)
        graph, output = self._recorded = self._recorded or _RECORDER.record(lambda: run(*self._inputs))
        graph.replay()
        return output.clone()
