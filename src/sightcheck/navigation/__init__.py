"""HarnessVLN: a harness between a planner and a robot."""
