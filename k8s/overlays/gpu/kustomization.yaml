# The `gpu` profile: the worker trains on one GPU, and the service answers through vLLM.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
images:
  - {name: sightcheck, newName: sightcheck, newTag: 0.1.0-cuda}
  - {name: vllm/vllm-openai, newTag: v0.16.0}
patches:
  - path: worker.yaml
  - path: vllm.yaml
  - target: {kind: Deployment, name: verifier}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--base-url=http://127.0.0.1:8001/v1"}
