apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sightcheck
resources:
  - namespace.yaml
  - rbac.yaml
  - settings.yaml
  - network.yaml
  - mlflow.yaml
  - prefect.yaml
  - worker.yaml
  - verifier.yaml
  - navigator.yaml
patches:
  - path: pod-defaults.yaml
    target: {kind: Deployment}
