# `sightcheck deploy` pins the pods to a model version, in an annotation. Leave that annotation and
# `replicas` out of this file, so that applying it again changes neither.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: verifier
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  minReadySeconds: 10
  progressDeadlineSeconds: 1800
  selector: {matchLabels: {app: verifier}}
  template:
    metadata:
      labels: {app: verifier}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90
      initContainers:
        - name: pinned
          image: sightcheck
          args: [bash, -c, '[ -n "$MODEL_VERSION" ] || { echo "No version is pinned: run sightcheck deploy."; exit 1; }']
          env:
            - name: MODEL_VERSION
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['sightcheck/model-version']"}}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 64Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      containers:
        - name: verifier
          image: sightcheck
          args:
            - sightcheck
            - serve
            - --model
            - models:/verifier/$(MODEL_VERSION)
            - --host=0.0.0.0
            - --port=8000
            - --max-job-bytes=8000000000 # the rest of the `jobs` volume is room for rounds under way
            - --max-upload-bytes=1000000000 # of one inspection; it goes to the `jobs` volume as it arrives
          envFrom:
            - configMapRef: {name: sightcheck}
            # Yours to make: it names the models of /v1/refine. Without it, the embedded painter draws.
            - configMapRef: {name: refine, optional: true}
            # The same for /v1/inspect. Without it, SmolVLM answers in this pod.
            - configMapRef: {name: inspect, optional: true}
          env:
            - name: MODEL_VERSION
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['sightcheck/model-version']"}}
            - {name: SIGHTCHECK_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: SIGHTCHECK_TOKEN}}}
            - {name: SIGHTCHECK_CORRECTIONS, value: /corrections}
            - {name: SIGHTCHECK_JOBS, value: /jobs}
            - name: SIGHTCHECK_MODEL_API_KEY
              valueFrom: {secretKeyRef: {name: refine, key: SIGHTCHECK_MODEL_API_KEY, optional: true}}
            - name: SIGHTCHECK_EDITOR_API_KEY
              valueFrom: {secretKeyRef: {name: refine, key: SIGHTCHECK_EDITOR_API_KEY, optional: true}}
            - name: SIGHTCHECK_PLANNER_API_KEY
              valueFrom: {secretKeyRef: {name: refine, key: SIGHTCHECK_PLANNER_API_KEY, optional: true}}
            - name: SIGHTCHECK_INSPECTOR_API_KEY
              valueFrom: {secretKeyRef: {name: inspect, key: SIGHTCHECK_INSPECTOR_API_KEY, optional: true}}
            - name: SIGHTCHECK_FALLBACK_API_KEY
              valueFrom: {secretKeyRef: {name: inspect, key: SIGHTCHECK_FALLBACK_API_KEY, optional: true}}
            - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: HF_TOKEN, optional: true}}}
            # torch would start a thread for each of the node's cores.
            - {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
          ports: [{name: http, containerPort: 8000}]
          startupProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 240}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10, failureThreshold: 6}
          # Requests keep coming until every node has taken the pod out of the Service.
          lifecycle: {preStop: {sleep: {seconds: 10}}}
          # Lets `sightcheck deploy` quote a crashed container's last lines.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 10Gi} # with the caches of a local inspection model
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: corrections, mountPath: /corrections}
            - {name: jobs, mountPath: /jobs}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: corrections, persistentVolumeClaim: {claimName: corrections}}
        - {name: jobs, persistentVolumeClaim: {claimName: jobs}}
---
apiVersion: v1
kind: Service
metadata:
  name: verifier
spec:
  selector: {app: verifier}
  ports: [{name: http, port: 8000}]
---
# The service's pods write here, and the worker reads.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: corrections
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 10Gi}}
---
# Shared, so that any pod can answer for a job that another runs, or ran before a rollout.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: jobs
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 10Gi}}
