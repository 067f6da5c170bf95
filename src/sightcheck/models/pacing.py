"""When a server may be asked again."""

import random
import re
import time
from email.utils import mktime_tz, parsedate_tz
from threading import Lock

import urllib3

FIRST_WAIT, LONGEST_BACK_OFF = 0.25, 8.0
NUMBER = re.compile(r"\d+\.?\d*")


class Gate:
    """A pause that holds back every thread, since a server's limit is on all of them together."""

    def __init__(self) -> None:
        self._opens, self._turn = 0.0, Lock()

    def close_for(self, seconds: float) -> None:
        with self._turn:
            self._opens = max(self._opens, time.monotonic() + seconds)

    def wait(self) -> None:
        while (left := self._opens - time.monotonic()) > 0:
            time.sleep(left)


def back_off(failures: int) -> float:
    """Doubles with each failure. The jitter keeps threads that failed together from returning together."""
    return min(FIRST_WAIT * 2.0 ** (failures - 1), LONGEST_BACK_OFF) * (
        1 + random.SystemRandom().random() / 4
    )


def asked_wait(response: urllib3.BaseHTTPResponse) -> float:
    """The seconds that OpenAI's retry-after-ms, Retry-After or Gemini's retryDelay asks for. Else 0."""
    if NUMBER.fullmatch(exact := response.headers.get("retry-after-ms", "").strip()):
        return float(exact) / 1000
    header = response.headers.get("Retry-After", "").strip()
    waits = [float(delay) for delay in re.findall(rb'retryDelay\\?"\s*:\s*\\?"(\d+\.?\d*)s', response.data)]
    if NUMBER.fullmatch(header):
        waits.append(float(header))
    elif until := parsedate_tz(header):
        # By the server's own clock, which may differ from ours.
        sent = parsedate_tz(response.headers.get("Date", ""))
        waits.append(mktime_tz(until) - (mktime_tz(sent) if sent else time.time()))
    return max([0.0, *waits])
