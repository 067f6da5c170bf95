"""Open-vocabulary detectors, which score boxes against any phrases."""
