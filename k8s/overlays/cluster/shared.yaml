# Data, checkpoints and each round's weights, for the worker, the Ray pods and the rollout server.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sightcheck-shared
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Ti}}
