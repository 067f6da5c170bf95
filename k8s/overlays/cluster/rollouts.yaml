# The server of docs/training/vllm.md, for `weights: all`. A Service named vllm would inject VLLM_PORT into other pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rollouts
spec:
  strategy: {type: Recreate} # a run's weights are in one server
  selector: {matchLabels: {app: rollouts}}
  template:
    metadata:
      labels: {app: rollouts}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vllm
          image: vllm/vllm-openai
          command:
            - vllm
            - serve
            - Qwen/Qwen3-VL-8B-Instruct
            - --host=0.0.0.0
            - --port=8000
            - --max-model-len=16384
            - --logprobs-mode=processed_logprobs
            - "--chat-template={% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endfor %}"
          envFrom: [{configMapRef: {name: sightcheck}}]
          env:
            - {name: VLLM_SERVER_DEV_MODE, value: "1"}
            - {name: VLLM_API_KEY, valueFrom: {secretKeyRef: {name: sightcheck, key: VLLM_API_KEY, optional: true}}}
            - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: sightcheck, key: HF_TOKEN, optional: true}}}
            - {name: HF_HOME, value: /shared/huggingface}
            # The image has no user 1000 to look these up for.
            - {name: HOME, value: /home/sightcheck}
            - {name: USER, value: sightcheck}
          ports: [{name: http, containerPort: 8000}]
          startupProbe: {httpGet: {path: /health, port: http}, failureThreshold: 180}
          readinessProbe: {httpGet: {path: /health, port: http}, timeoutSeconds: 10}
          livenessProbe: {httpGet: {path: /health, port: http}, timeoutSeconds: 10, failureThreshold: 30}
          resources:
            requests: {cpu: "8", memory: 32Gi}
            limits: {memory: 96Gi, nvidia.com/gpu: 1}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: shared, mountPath: /shared}
            - {name: shm, mountPath: /dev/shm}
            - {name: home, mountPath: /home/sightcheck}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: shared, persistentVolumeClaim: {claimName: sightcheck-shared}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: rollouts
spec:
  selector: {app: rollouts}
  ports: [{name: http, port: 8000}]
