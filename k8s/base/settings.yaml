apiVersion: v1
kind: ConfigMap
metadata:
  name: sightcheck
data:
  MLFLOW_TRACKING_URI: http://mlflow:5000
  DVC_SITE_CACHE_DIR: /tmp/dvc # its default is on the read-only root
  # Nothing phones home.
  DO_NOT_TRACK: "1"
  DVC_NO_ANALYTICS: "1"
  GX_ANALYTICS_ENABLED: "false"
  HF_HUB_DISABLE_TELEMETRY: "1"
  MLFLOW_DISABLE_TELEMETRY: "true"
  MLFLOW_MODEL_CATALOG_URI: ""
  PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  RAY_USAGE_STATS_ENABLED: "0"
  VLLM_NO_USAGE_STATS: "1"
