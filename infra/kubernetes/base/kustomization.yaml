apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - gateway.yaml
  - planner.yaml
  - block-generator.yaml
  - coach-stream.yaml
  - quota.yaml

labels:
  - pairs:
      app.kubernetes.io/name: paceline
    includeSelectors: true

configMapGenerator:
  - name: paceline-settings
    literals:
      # Probes and Prometheus call the pod's address, and not loopback.
      - PACELINE_HOST=0.0.0.0
      - PACELINE_PORT=8080
      - PACELINE_METRICS_PORT=9100

patches:
  - path: every-service.patch.yaml
    target:
      kind: Deployment
  - path: migration.patch.yaml
    target:
      kind: Deployment
      labelSelector: app.kubernetes.io/component!=gateway
