from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.harness.state import State
from sightcheck.navigation.planners.protocol import Subgoal
from sightcheck.navigation.recording import Recorder
from sightcheck.navigation.senses import Observation, Pose, Robot, Task
from sightcheck.navigation.trace import Trace, read_trace


def test_an_episode_that_went_downstairs_is_saved_with_both_floors(tmp_path):
    task, robot = Task("object", "bed"), Robot()
    upstairs, downstairs = (Observation(Pose((0.0, height, 0.0), 0.0)) for height in (2.8, 0.0))
    state = State(task, robot, [Subgoal(text="bed")], upstairs, Layers(), None)
    state.map.update(upstairs)
    state.map.update(downstairs)
    assert state.map.floor == -1

    Recorder(Trace(task=task, robot=robot, layers=Layers()), tmp_path).finish(state)

    floors = read_trace(tmp_path).floors
    assert [floor.height for floor in floors] == [0.0, 2.8]
    assert sorted((tmp_path / "floors").iterdir()) == [tmp_path / floor.picture for floor in floors]
