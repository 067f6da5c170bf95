# vLLM runs in the service's own pod, so that the two always hold the same version.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: verifier
spec:
  template:
    spec:
      initContainers:
        - name: pinned
        - name: export
          image: sightcheck
          args: [sightcheck, export, --model, "models:/verifier/$(MODEL_VERSION)", --out=/export/model]
          envFrom: [{configMapRef: {name: sightcheck}}]
          env:
            - name: MODEL_VERSION
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['sightcheck/model-version']"}}
            - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: HF_TOKEN, optional: true}}}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "2", memory: 32Gi}
            limits: {memory: 128Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: export, mountPath: /export}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
        - name: vllm
          # A sidecar: the service starts once this is up, and has drained before this stops.
          restartPolicy: Always
          image: vllm/vllm-openai
          command:
            - vllm
            - serve
            - /export/model
            - --served-model-name=verifier-$(MODEL_VERSION)
            - --host=127.0.0.1
            - --port=8001
            - --max-model-len=16384
          envFrom: [{configMapRef: {name: sightcheck}}]
          env:
            - name: MODEL_VERSION
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['sightcheck/model-version']"}}
            - {name: HF_HUB_OFFLINE, value: "1"}
            # The image has no user 1000 to look these up for.
            - {name: HOME, value: /home/sightcheck}
            - {name: USER, value: sightcheck}
          # The kubelet's own HTTP probe cannot reach loopback.
          startupProbe:
            exec: {command: [curl, --fail, --silent, "http://127.0.0.1:8001/health"]}
            timeoutSeconds: 10
            failureThreshold: 120
          livenessProbe:
            exec: {command: [curl, --fail, --silent, "http://127.0.0.1:8001/health"]}
            timeoutSeconds: 10
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {memory: 64Gi, nvidia.com/gpu: 1}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: export, mountPath: /export, readOnly: true}
            - {name: shm, mountPath: /dev/shm}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: verifier
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {memory: 32Gi}
      volumes:
        - {name: export, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}
