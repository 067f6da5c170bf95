"""Run a stage on Kubernetes, as a RayJob."""
