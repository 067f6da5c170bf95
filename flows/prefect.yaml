# `sightcheck schedule` and `sightcheck flow` read the deployments below.
# For a work pool, run this in the workspace, on the worker's machine:
#   prefect --no-prompt deploy --all --prefect-file flows/prefect.yaml
name: sightcheck

# Runs keep to this one folder, for its caches, its checkpoints and its lock.
build:
  - prefect.deployments.steps.run_shell_script: {id: workspace, script: pwd, stream_output: false}
pull:
  - prefect.deployments.steps.set_working_directory: {directory: "{{ workspace.stdout }}"}

definitions:
  common: &common
    name: sightcheck
    work_pool: {name: sightcheck}
    # A tick that comes during a run is dropped.
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
    parameters: {retries: 2, retry_seconds: 60}

deployments:
  - <<: *common
    entrypoint: flows/flows.py:retrain
    schedules:
      - {cron: "0 3 * * *", timezone: UTC}
  - <<: *common
    entrypoint: flows/flows.py:evaluate
  - <<: *common
    entrypoint: flows/flows.py:deploy
