apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  strategy: {type: Recreate} # a workspace takes one run at a time
  selector: {matchLabels: {app: worker}}
  template:
    metadata:
      labels: {app: worker}
    spec:
      serviceAccountName: sightcheck
      terminationGracePeriodSeconds: 120
      initContainers:
        - name: workspace
          image: sightcheck
          args:
            - bash
            - -euc
            - |
              if [ ! -d /workspace/main ]; then
                # Made beside its place, so that a pod which dies here leaves no half of a workspace.
                rm -rf /workspace/new
                if [ -n "${WORKSPACE_REPOSITORY:-}" ]; then
                  git clone --quiet -- "$WORKSPACE_REPOSITORY" /workspace/new
                else
                  sightcheck init /workspace/new --profile "$PROFILE"
                fi
                mv /workspace/new /workspace/main
              fi
              cd /workspace/main
              prefect work-pool create sightcheck --type process --overwrite
              prefect --no-prompt deploy --all --prefect-file flows/prefect.yaml
          envFrom: [{configMapRef: {name: sightcheck}}, {secretRef: {name: sightcheck}}]
          env:
            - {name: PROFILE, value: cpu}
            - {name: PREFECT_API_URL, value: "http://prefect:4200/api"}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: worker
          image: sightcheck
          workingDir: /workspace/main
          args: [prefect, worker, start, --pool=sightcheck, --type=process, --with-healthcheck]
          envFrom: [{configMapRef: {name: sightcheck}}, {secretRef: {name: sightcheck}}]
          env:
            - {name: PREFECT_API_URL, value: "http://prefect:4200/api"}
            - {name: PREFECT_WORKER_WEBSERVER_HOST, value: 0.0.0.0}
            - {name: PREFECT_WORKER_WEBSERVER_PORT, value: "8080"}
            - {name: HF_HOME, value: /workspace/huggingface}
            # torch would start a thread for each of the node's cores.
            - {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
          ports: [{name: health, containerPort: 8080}]
          startupProbe: {httpGet: {path: /health, port: health}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /health, port: health}, timeoutSeconds: 5}
          # Patient, since a restart ends the run in progress.
          livenessProbe: {httpGet: {path: /health, port: health}, timeoutSeconds: 10, failureThreshold: 60}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 12Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: workspace, mountPath: /workspace}
            - {name: corrections, mountPath: /workspace/main/corrections}
            - {name: shm, mountPath: /dev/shm}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: workspace, persistentVolumeClaim: {claimName: workspace}}
        - {name: corrections, persistentVolumeClaim: {claimName: corrections}}
        - {name: shm, emptyDir: {medium: Memory}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: workspace
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 100Gi}}
