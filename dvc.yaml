# Outputs persist, and stages replace them in one move, so a failed stage leaves earlier results whole.
stages:
  link:
    desc: Point .sightcheck/ at the installed library and the data sources, so that stages can depend on them
    cmd: exec sh stages/link.sh
    params: [build.sources]
    outs:
      - .sightcheck/linked: {cache: false}

  build:
    desc: Turn annotated photos into true and false claims, split by photo
    cmd: .sightcheck/run stages/build.py
    params: [seed, build]
    deps: [
      stages/build.py, .sightcheck/linked, corrections,
      .sightcheck/code/core, .sightcheck/code/data,
      # DVC cannot expand a list into dependencies, so each source takes one of these links.
      .sightcheck/sources/1, .sightcheck/sources/2, .sightcheck/sources/3, .sightcheck/sources/4,
      .sightcheck/sources/5, .sightcheck/sources/6, .sightcheck/sources/7, .sightcheck/sources/8,
      .sightcheck/sources/9, .sightcheck/sources/10, .sightcheck/sources/11, .sightcheck/sources/12,
      .sightcheck/sources/13, .sightcheck/sources/14, .sightcheck/sources/15, .sightcheck/sources/16,
    ]
    outs:
      - data/samples: {persist: true}

  validate:
    desc: Stop the pipeline unless the samples meet every expectation
    cmd: .sightcheck/run stages/validate.py
    deps: [
      stages/validate.py, data/samples,
      .sightcheck/code/core, .sightcheck/code/data,
    ]
    outs:
      - data/validation.json: {persist: true}

  duplicate:
    desc: Copy every false training sample into the ground stream
    cmd: .sightcheck/run stages/duplicate.py
    params: [duplicate, policy.region]
    deps: [
      stages/duplicate.py, data/samples, data/validation.json,
      .sightcheck/code/core, .sightcheck/code/data/streams.py,
    ]
    outs:
      - data/streams.parquet: {persist: true}

  warmup:
    desc: Teach the model to answer and to point, with supervision
    cmd: .sightcheck/run stages/warmup.py
    params: [seed, model, policy, warmup]
    deps: [
      stages/warmup.py, data/samples, data/validation.json,
      .sightcheck/code/core, .sightcheck/code/models, .sightcheck/code/verifier, .sightcheck/code/training,
    ]
    outs:
      - models/warmup: {persist: true}
      - logs/warmup: {persist: true}

  train:
    desc: Reinforcement learning on the judge and ground streams
    cmd: .sightcheck/run stages/train.py
    params: [seed, model, policy, train]
    deps: [
      stages/train.py, data/samples, data/streams.parquet, models/warmup,
      .sightcheck/code/core, .sightcheck/code/models, .sightcheck/code/verifier, .sightcheck/code/training,
    ]
    outs:
      - models/verifier: {persist: true}
      - logs/train: {persist: true}

  evaluate:
    desc: Score a blind baseline and the base, warmed-up and trained models on the test split
    cmd: .sightcheck/run stages/evaluate.py
    params: [seed, model, policy, train, evaluate]
    deps: [
      stages/evaluate.py, data/samples, models/warmup, models/verifier,
      .sightcheck/code/core, .sightcheck/code/models, .sightcheck/code/data, .sightcheck/code/verifier,
      .sightcheck/code/training, .sightcheck/code/evaluation,
    ]
    outs:
      - logs/evaluate: {persist: true}
    metrics:
      - metrics/verifier.json: {persist: true, cache: false}

  benchmark:
    foreach: ${benchmarks.run}
    do:
      desc: Score the verifier on a benchmark, or on generated cases in its format
      cmd: .sightcheck/run stages/${item}.py
      params: ["benchmarks.${item}"]
      deps: [
        "stages/${item}.py", models/verifier,
        # Its data, and for an agent such as refine, that agent's code.
        ".sightcheck/benchmarks/${item}/1", ".sightcheck/benchmarks/${item}/2",
        .sightcheck/code/core, .sightcheck/code/models, .sightcheck/code/data, .sightcheck/code/verifier,
        .sightcheck/code/training, .sightcheck/code/evaluation,
      ]
      outs:
        - logs/${item}: {persist: true}
      metrics:
        - metrics/${item}.json: {persist: true, cache: false}

  report:
    desc: Write the report, and complete the MLflow run
    cmd: .sightcheck/run stages/report.py
    # Every setting and every layer, so that whatever ran before it, the MLflow run ends complete.
    params:
      - params.yaml:
    deps: [
      stages/report.py, data/samples, logs/warmup, logs/train, logs/evaluate, metrics,
      .sightcheck/code/core, .sightcheck/code/models, .sightcheck/code/data, .sightcheck/code/verifier,
      .sightcheck/code/training, .sightcheck/code/refine, .sightcheck/code/inspection,
      .sightcheck/code/navigation, .sightcheck/code/evaluation,
    ]
    outs:
      - reports/index.html: {persist: true}

plots:
  - Warm-up loss:
      x: step
      y: {logs/warmup/curves.csv: loss}
  - Warm-up on the validation split:
      x: step
      y: {logs/warmup/validation.csv: accuracy}
  - Reward:
      x: step
      y: {logs/train/curves.csv: reward}
  - RL on the validation split:
      x: step
      y: {logs/train/validation.csv: [accuracy, reward]}
