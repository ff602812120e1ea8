# Copy this folder, and put in your own values. docs/guides/kubernetes.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: paceline

resources:
  - ../base

images:
  - name: paceline
    newName: registry.example.com/paceline
    newTag: 0.1.0

# Settings that are not secret. A change here replaces the pods.
configMapGenerator:
  - name: paceline-settings
    behavior: merge
    literals:
      # The addresses of your ingress controller's pods. Without them, all users share one IP quota.
      - PACELINE_TRUSTED_PROXIES=10.244.0.0/16
      - PACELINE_PUBLIC_URL=https://api.example.com
