"""The threads on which routes decode pictures.

A PNG of 250 kB can take a gigabyte to decode, so only a few are decoded at once, however many requests wait.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

AT_ONCE = 2
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_THREADS = ThreadPoolExecutor(AT_ONCE, "decoder")


async def decoding(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)
