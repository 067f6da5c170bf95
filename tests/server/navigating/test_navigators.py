from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

from sightcheck.server.navigating.navigators import Navigators


def test_a_robots_frame_does_not_wait_for_a_job_that_runs_a_local_model(server):
    thread, detector = server.service.model, Mock(detect=lambda *_: [thread.detecting.locked()])
    shared = Navigators(detector=detector).detector_beside(thread)
    with ThreadPoolExecutor(1) as pool, thread.loading:
        assert pool.submit(shared.detect, None, ["bed"]).result(120) == [True]
