apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  template:
    spec:
      initContainers:
        - name: workspace
          env: [{name: PROFILE, value: gpu}]
      containers:
        - name: worker
          resources:
            requests: {cpu: "4", memory: 32Gi}
            limits: {memory: 96Gi, nvidia.com/gpu: 1}
