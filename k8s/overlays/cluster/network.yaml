# The rollout server's development routes load any weights, and no key guards them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rollouts
spec:
  podSelector: {matchLabels: {app: rollouts}}
  ingress:
    - from:
        - podSelector: {matchLabels: {app: worker}}
        - podSelector: {matchLabels: {ray.io/is-ray-node: "yes"}}
      ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ray
spec:
  podSelector: {matchLabels: {ray.io/is-ray-node: "yes"}}
  ingress:
    - from:
        - podSelector: {matchLabels: {ray.io/is-ray-node: "yes"}}
    # The operator submits the job, and reads its status.
    - from:
        - namespaceSelector: {}
          podSelector: {matchLabels: {app.kubernetes.io/component: kuberay-operator}}
      ports: [{port: 8265}]
