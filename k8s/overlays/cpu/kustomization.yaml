# The `cpu` profile: the worker trains, and the service answers, on CPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
images:
  - {name: sightcheck, newName: sightcheck, newTag: 0.1.0}
