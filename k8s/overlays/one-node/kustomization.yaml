# `cpu`, for a cluster of one node such as kind, whose storage has no ReadWriteMany.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../cpu]
patches:
  - target: {kind: PersistentVolumeClaim, name: "corrections|jobs"}
    patch: |
      - {op: replace, path: /spec/accessModes, value: [ReadWriteOnce]}
