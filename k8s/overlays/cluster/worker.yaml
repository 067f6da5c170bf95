apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  template:
    spec:
      initContainers:
        - name: workspace
          env: [{name: PROFILE, value: cluster}]
      containers:
        - name: worker
          env: [{name: HF_HOME, value: /shared/huggingface}]
          volumeMounts: [{name: shared, mountPath: /shared}]
      volumes:
        - {name: shared, persistentVolumeClaim: {claimName: sightcheck-shared}}
