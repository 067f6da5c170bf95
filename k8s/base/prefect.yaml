apiVersion: apps/v1
kind: Deployment
metadata:
  name: prefect
spec:
  strategy: {type: Recreate} # SQLite takes one server
  selector: {matchLabels: {app: prefect}}
  template:
    metadata:
      labels: {app: prefect}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: prefect
          image: sightcheck
          args: [prefect, server, start, --host=0.0.0.0, --port=4200]
          envFrom: [{configMapRef: {name: sightcheck}}]
          env:
            - {name: PREFECT_HOME, value: /state}
            - {name: PREFECT_SERVER_UI_API_URL, value: /api}
            - {name: PREFECT_SERVER_UI_STATIC_DIRECTORY, value: /tmp/prefect-ui}
            # With leases in memory, a restart during a run would hold the flow's only slot for ever.
            - name: PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE
              value: prefect.server.concurrency.lease_storage.filesystem
            - {name: PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED, value: "events,flow_runs"}
          ports: [{name: http, containerPort: 4200}]
          startupProbe: {httpGet: {path: /api/health, port: http}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /api/ready, port: http}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /api/health, port: http}, timeoutSeconds: 10, failureThreshold: 6}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: prefect}}
---
apiVersion: v1
kind: Service
metadata:
  name: prefect
spec:
  selector: {app: prefect}
  ports: [{name: http, port: 4200}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: prefect
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
