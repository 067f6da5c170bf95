# An open episode lives in one pod's memory. So robots have a Deployment of their own, which
# `sightcheck deploy` never restarts, and its Service never has two pods behind it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: navigator
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: navigator}}
  template:
    metadata:
      labels: {app: navigator}
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90
      containers:
        - name: navigator
          image: sightcheck
          args:
            - sightcheck
            - serve
            - --navigation-only
            - --host=0.0.0.0
            - --port=8000
            - --max-job-bytes=4000000000 # of replays; the rest of the volume is room for open episodes
          envFrom:
            - configMapRef: {name: sightcheck}
            # Yours to make: it names the planner, the detector and NavDP. Without it, rules and OWL-ViT.
            - configMapRef: {name: navigate, optional: true}
          env:
            - {name: SIGHTCHECK_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: SIGHTCHECK_TOKEN}}}
            - {name: SIGHTCHECK_JOBS, value: /replays}
            - name: SIGHTCHECK_PLANNER_API_KEY
              valueFrom: {secretKeyRef: {name: navigate, key: SIGHTCHECK_PLANNER_API_KEY, optional: true}}
            - name: SIGHTCHECK_NAVDP_API_KEY
              valueFrom: {secretKeyRef: {name: navigate, key: SIGHTCHECK_NAVDP_API_KEY, optional: true}}
            - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: HF_TOKEN, optional: true}}}
            # torch would start a thread for each of the node's cores.
            - {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
          ports: [{name: http, containerPort: 8000}]
          startupProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 240}
          # Patient, since no other pod can take over its episodes.
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 10, failureThreshold: 6}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10, failureThreshold: 12}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: replays, mountPath: /replays}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: replays, persistentVolumeClaim: {claimName: replays}}
---
apiVersion: v1
kind: Service
metadata:
  name: navigator
spec:
  selector: {app: navigator}
  ports: [{name: http, port: 8000}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: replays
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
