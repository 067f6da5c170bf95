"""What the service takes from its clients."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    bytes: int = 32_000_000  # of one request's body
    pixels: int = 64_000_000  # of one request's pictures together
    claims: int = 256  # in one request
    queue: int = 64  # requests that are arriving, waiting or being answered
    rate: int = 1000  # requests in a second from one address
    upload_seconds: float = 120  # for a body to arrive, since it holds a place in the queue meanwhile
    rounds: int = 30  # of one refinement
    upload_bytes: int = 1_000_000_000  # of an inspection's body, which goes to disk as it arrives
    photos: int = 1000  # of one inspection
    questions: int = 100  # of one inspection
    jobs: int = 16  # that are waiting or running
    job_bytes: int = 2_000_000_000  # of all jobs' files
    job_hours: float = 24  # for which a job is kept after its end
    episodes: int = 32  # of navigation, open at once
    idle_seconds: float = 600  # after which an episode with no observation is closed
