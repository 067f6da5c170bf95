# The account of the Prefect worker, which submits RayJobs and rolls out the verifier.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sightcheck
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sightcheck
rules:
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [create, get, list, delete]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [verifier]
    verbs: [get, patch]
  # To say why a pod does not start.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sightcheck
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sightcheck}
subjects:
  - {kind: ServiceAccount, name: sightcheck}
