"""The parts of the harness that can be switched off."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layers:
    memory: bool = True
    graph: bool = True
    stop_gate: bool = True


# The paper's ablation: each arm adds a layer to the one before.
ARMS = {
    "planner": Layers(memory=False, graph=False, stop_gate=False),
    "memory": Layers(graph=False, stop_gate=False),
    "graph": Layers(stop_gate=False),
    "stop_gate": Layers(),
}
