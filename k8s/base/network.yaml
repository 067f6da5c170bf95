# MLflow and Prefect have no authentication, so only their clients may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mlflow
spec:
  podSelector: {matchLabels: {app: mlflow}}
  ingress:
    - from:
        - podSelector: {matchLabels: {app: worker}}
        - podSelector: {matchLabels: {app: verifier}}
      ports: [{port: 5000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prefect
spec:
  podSelector: {matchLabels: {app: prefect}}
  ingress:
    - from:
        - podSelector: {matchLabels: {app: worker}}
      ports: [{port: 4200}]
---
# The service asks for its token, so anyone may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: verifier
spec:
  podSelector: {matchLabels: {app: verifier}}
  ingress:
    - ports: [{port: 8000}]
---
# So does the navigator.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: navigator
spec:
  podSelector: {matchLabels: {app: navigator}}
  ingress:
    - ports: [{port: 8000}]
