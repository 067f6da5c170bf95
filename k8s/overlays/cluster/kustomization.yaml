# The `cluster` profile: `gpu`, with training in RayJobs that sample on a vLLM of their own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sightcheck
resources:
  - ../gpu
  - rollouts.yaml
  - shared.yaml
  - network.yaml
images:
  - {name: vllm/vllm-openai, newTag: v0.16.0}
patches:
  - path: worker.yaml
