"""The registry, the gate and Kubernetes."""
