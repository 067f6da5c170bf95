# Every setting. Edit it here, or with `sightcheck run --set train.steps=200`.

seed: 0                         # Of the data, the first weights and the rollouts

model:                          # The vision-language model underneath
  name: HuggingFaceTB/SmolVLM-256M-Instruct # A hub id or a folder
  revision: null                # A commit on the hub; null takes the newest
  dtype: auto                   # auto: bfloat16 where fast
  device: auto                  # auto: a GPU when there is one

policy:                         # How the verifier answers
  kind: head                    # tokens is the paper's; head suits a CPU
  picture_size: 256             # Side of a picture, in pixels
  region: box                   # box, point or, with tokens, line or text
  max_regions: 6                # Regions in one answer
  head:
    vision_layers: [2, 6]       # Vision layers that it reads
    text_layers: [0]            # Language layers; 0 is the embedding
    width: 64                   # Channels for each patch
    dropout: 0.2                # Share of vision channels hidden in a warm-up step
    stray_words: 0.12           # Unrelated words added for each word, in warm-up
    box_noise: 0.1              # Exploration noise on a box's sides
  tokens:
    thinking: false             # Ask for a thinking block before the answer
    max_new_tokens: 64          # Longest answer
    temperature: 1.0            # Of rollouts; answers to users are greedy
    frame: null                 # Largest coordinate; null takes the model family's
    weights: lora               # Train a LoRA adapter, or all weights
    train_vision: false         # With all weights, train the vision tower too
    lora_rank: 16               # Rank of the adapter
    micro_batch_tokens: 2048    # Tokens in one backward pass
    decode_batch: 64            # Questions whose answers are written together
    gradient_checkpointing: false # Run layers twice, to save memory

build:                          # Annotated photos become true and false claims
  sources: [generated]          # Folders, files, `generated`, `generated-suite` or `generated-inspections`
  scenes: 560                   # Scenes that each generated source draws
  held_out_scenes: 55           # Most generated scenes in val, and in test
  complete_classes: []          # Classes of which every object is labelled; `*` means all
  class_names: {}               # What claims call a class, such as `RBC: red cell`
  smallest_object: 0.02         # Share of the picture below which no claim rests on an object
  pictures_per_photo: 2         # Most pictures made from one photo; 1 switches editing off
  claims_per_picture: 30        # Claims to aim for on a training picture
  held_out_claims_per_picture: 9 # The same in val and test
  val_share: 0.12               # Share of photos for validation
  test_share: 0.15              # Share of photos for the test
  duplicate_similarity: 0.95    # Photos more alike than this may not lie in two splits
  workers: 1                    # More than 1 shares the pictures among Ray workers

duplicate:                      # False samples join the ground stream
  copies: 1                     # Copies of each boxed false sample in the ground stream

warmup:                         # Supervised training
  steps: 1500                   # 0 skips the stage, for models that can already box
  batch_size: 64                # Samples a step
  learning_rate: null           # At its peak; null is 3e-3, or 1e-5 for all weights
  weight_decay: 0.05            # Of AdamW
  max_grad_norm: 1.0            # Gradients are clipped to this norm
  claims_per_picture: 8         # Claims on one picture that are drawn together
  checkpoints: 8                # Times to validate and save, evenly spread
  validation_samples: 2000      # Most samples that a validation asks
  workers: 1                    # More than 1 shares each step among Ray workers
  collapse_patience: 2          # Validations in a row, collapsed to one verdict, that stop the stage; 0 is off

train:                          # Reinforcement learning
  steps: 200                    # Rounds of sampling
  batch_size: 64                # Prompts a step
  learning_rate: null           # At its peak; null is 1e-4, or 1e-6 for all weights
  weight_decay: 0.0             # Of AdamW
  max_grad_norm: 1.0            # Gradients are clipped to this norm
  claims_per_picture: 8         # Claims on one picture that are drawn together
  checkpoints: 8                # Times to validate and save, evenly spread
  validation_samples: 2000      # Most samples that a validation asks
  workers: 1                    # More than 1 shares each step among Ray workers
  collapse_patience: 2          # Validations in a row, collapsed to one verdict, that stop the stage; 0 is off
  group_size: 8                 # Rollouts a prompt
  updates: 1                    # Mini-batches a step; the clips act from the second on
  dynamic_sampling: 0           # Extra rounds that replace groups with equal rewards; 0 is off
  signal_patience: 2000         # Prompts in a row with equal, poor rewards that stop the stage; 0 is off
  reward:
    mode: decoupled             # See docs/training/method.md
    iou_threshold: null         # null pays plain IoU; 0.6 pays 1 from there, as the authors' code does
    format_weight: 0.1          # Share of the reward for a well-formed answer
    overlong_buffer: 0          # Last tokens of the limit that are penalised; 0 is off
    overlong_penalty: 1.0       # The penalty at the limit
    judge:
      model: null               # Scores explanations, for policy.region `text`
      base_url: null            # Of its endpoint; null runs it in the trainer
  loss:
    clip_low: 0.2               # The ratio is clipped at 1 minus this
    clip_high: 0.28             # And at 1 plus this
    dual_clip: 3.0              # Bound on the ratio where the advantage is negative
    kl: 0.0                     # Weight of the KL to the policy that RL starts from
    importance_cap: 2.0         # Largest weight of a token that vLLM sampled
  vllm:
    url: null                   # Of a vLLM server to sample from; null samples in the trainer
    required: false             # Refuse to train while url is null
    folder: checkpoints/vllm    # For weights; the server sees it at the same path
    requests: 64                # Prompts that are at the server at once
    timeout: 600.0              # Seconds to wait for one answer

evaluate:                       # Scores on the test split
  max_samples: 2000             # Most test samples that each model is asked
  workers: 1                    # More than 1 shares the samples among Ray workers

benchmarks:                     # More scores of the verifier
  run: [viverbench, refcoco, refine, inspection, navigation] # Each one listed is a stage
  viverbench:
    data: generated             # A file, a folder, a hub id or `generated`
    generated_cases: 36         # Cases that `generated` draws
    limit: null                 # Most cases asked of other data; null is all
    judge:
      model: null               # Adds the model-judged score
      base_url: null            # Of its endpoint; null runs it here
  refcoco:
    data: generated             # A file, a folder, a hub id or `generated`
    generated_cases: 36         # Cases that `generated` draws
    limit: null                 # Most cases asked of other data; null is all
    split: null                 # null is val
    images: null                # The folder of a pickle's photos; null looks near it
  refine:
    data: generated             # GenEval's, T2I-CoReBench's or `generated`
    generated_cases: 20         # Prompts that `generated` draws
    limit: null                 # Most cases asked of other data; null is all
    strategy: region            # See docs/refine/method.md
    rounds: 10                  # Image model calls after the first picture
    mistake_rate: 0.25          # The painter's, for each object
    generator:
      model: null               # A diffusers pipeline or an API's name; null is the painter
      base_url: null            # Of its endpoint; null runs it here
    editor:
      model: null               # null is the generator
      base_url: null            # Of its endpoint; null runs it here
    planner:
      model: null               # A chat model; null is the rules
      base_url: null            # Of its endpoint; null runs it here
    judge:
      model: null               # A vision model; null is the pixel checker or the detector
      base_url: null            # Of its endpoint; null runs it here
  inspection:
    data: generated             # BridgeEQA's folder, a bridge or `generated`
    generated_cases: 6          # Questions, 18 to a structure; few, so that a CPU takes minutes
    limit: null                 # Most cases asked of other data; null is all
    split: null                 # null is test
    method: emvr                # See docs/inspection/benchmarks.md
    scale: nbi                  # Of the ratings: nbi, or a file
    picture_size: 384           # Small, for a CPU; null is that of `inspect`
    check_citations: false      # With models/verifier, if it knows such photos
    inspector:
      model: null               # A vision model; null is SmolVLM-256M
      base_url: null            # Of its endpoint; null runs it here
    judge:
      model: null               # A vision model; adds correctness and citation relevance
      base_url: null            # Of its endpoint; null runs it here
  navigation:
    data: generated             # Habitat's episodes or `generated`
    generated_cases: 8          # Episodes, of both kinds in turn; few, so that it takes a minute
    limit: null                 # Most cases asked of other data; null is all
    scenes: null                # The folder of the episodes' scenes; null looks near them
    detector: null              # null is noisy labels in generated houses, else OWL-ViT
    layers: [memory, graph, stop_gate] # Those of the harness that are on
    check_stops: false          # With models/verifier, if it knows such views
    planner:
      model: null               # A chat model; null is the rules
      base_url: null            # Of its endpoint; null runs it here
    replays: 2                  # Episodes that get a replay page
    workers: 1                  # Episodes at once; more than 1 needs Ray

study:                          # What `sightcheck study` compares
  seeds: 5                      # Times that each arm is run, on the same data
  warmups: {"weak": 100, "strong": 1000} # Steps of each warm-up
  methods: [verdict, joint, decoupled, supervised] # What follows each warm-up
  rationales: [point, text]     # Set against boxes, from the first warm-up
  snr_batches: 12               # For the gradient's signal-to-noise ratio; 0 is off
  judge:                        # For the text rationale, which is skipped without one
    model: null                 # Scores explanations, for policy.region `text`
    base_url: null              # Of its endpoint; null runs it in the trainer

tracking:                       # What MLflow records
  experiment: sightcheck        # The experiment that gets the runs
  rollouts: 24                  # Sample rollouts logged with their pictures

release:                        # What `sightcheck promote` asks of a model
  name: verifier                # The registered model in MLflow
  min_gain: 0.005               # The gain in score, at the interval's low end, must be above this
  slice_margin: 0.05            # Most that accuracy or IoU may fall on a kind of claim or a source
  min_groups: 10                # Fewest test photos, new to both models, to decide on

flows:                          # Where the flows put a new champion
  target: local                 # local (`sightcheck serve`) or kubernetes
  service_url: null             # Where it is checked; null finds it
  wait_seconds: 900             # For a rollout, and for the service's answers

kubernetes:                     # The cluster that KUBECONFIG names
  namespace: sightcheck         # Of the verifier service and the RayJobs
  rayjob:
    enabled: false              # Run warmup, train and evaluate as RayJobs
    image: "sightcheck:0.1.0-cuda" # It must hold the same sightcheck as here
    store: /shared/rayjobs      # A folder on the volume, or s3://BUCKET/FOLDER
    volume: sightcheck-shared   # A ReadWriteMany claim; null allows one pod only
    mount: /shared              # Where pods have the volume
    secret: sightcheck          # The Secret with the pods' keys
    workers_per_pod: 8          # At most the GPUs of one node
    cpus_per_worker: 8          # Requested for each worker in a pod
    gib_per_worker: 96          # Memory for each worker in a pod
    node_selector: {}           # Labels of the nodes to run on
    start_minutes: 30.0         # Give up on a job that has not started
    max_hours: 72.0             # The cluster ends a job that takes longer
