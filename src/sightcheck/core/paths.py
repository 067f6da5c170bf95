"""Where things are in a workspace, relative to its root. dvc.yaml names the same places."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
DEPLOYMENTS = Path("flows/prefect.yaml")

CORRECTIONS = Path("corrections")  # `sightcheck serve` writes it, and git ignores it

LINKED = Path(".sightcheck/linked")
SAMPLES = Path("data/samples")
TRAIN, VAL, TEST = (SAMPLES / f"{split}.parquet" for split in ("train", "val", "test"))
VALIDATION = Path("data/validation.json")
STREAMS = Path("data/streams.parquet")

WARMUP_MODEL = Path("models/warmup")
VERIFIER = Path("models/verifier")
LOGS = {"warmup": Path("logs/warmup"), "train": Path("logs/train")}
PREDICTIONS = Path("logs/evaluate")
METRICS = Path("metrics/verifier.json")
REPORT = Path("reports/index.html")

# The study's own pipeline, which is there while a trial runs and in the trial's DVC experiment.
STUDY = Path("study")
STUDY_PIPELINE, STUDY_LOCK = STUDY / "dvc.yaml", STUDY / "dvc.lock"
STUDY_PARAMS, STUDY_METRICS = STUDY / "trial.json", STUDY / "metrics.json"

# The rest is outside DVC's outputs, and git ignores it.
DATA_DOCS = Path("reports/data-docs")
CHECKPOINTS = Path("checkpoints")
STUDY_TRIALS = CHECKPOINTS / "study"
STUDY_REPORT = Path("reports/study")
FEATURE_CACHE = Path(".sightcheck/features")
CODE_LINK = Path(".sightcheck/code")
SOURCE_LINKS = Path(".sightcheck/sources")
BENCHMARK_LINKS = Path(".sightcheck/benchmarks")
LAUNCHER = Path(".sightcheck/run")
LEDGER = Path(".sightcheck/ledger.json")
RUN_LOCK = Path(".sightcheck/run.lock")
STAGE_LOCK = Path(".sightcheck/stage.lock")
GIT_AT_WORK = Path(".sightcheck/git-at-work")
FLOW_AT_WORK = Path(".sightcheck/flow-at-work")
SOURCE_BASES = Path(".sightcheck/source-bases.json")
PREFECT_HOME = Path(".sightcheck/prefect")
SERVICE_URL = Path(".sightcheck/service-url")
MLFLOW_STORE = Path("mlflow.db")
MLFLOW_ARTIFACTS = Path("mlruns")


def in_workspace() -> bool:
    return PIPELINE.is_file() and PARAMS.is_file()


def user_cache() -> Path:
    """Outside any workspace. All that is in it can be made again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sightcheck")


def benchmark_log(name: str) -> Path:
    return Path("logs", name)


def benchmark_metrics(name: str) -> Path:
    return Path("metrics", f"{name}.json")
