apiVersion: apps/v1
kind: Deployment
metadata:
  name: paceline-quota
  labels: {app.kubernetes.io/component: quota}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: quota}
  template:
    metadata:
      labels: {app.kubernetes.io/component: quota}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: quota}
      containers:
        - name: paceline
          args: [serve, quota]
          envFrom:
            - configMapRef: {name: paceline-settings}
            - secretRef: {name: paceline-shared}
            - secretRef: {name: paceline-postgres}
            - secretRef: {name: paceline-digest, optional: true}
            - secretRef: {name: paceline-quota, optional: true}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paceline-quota
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: quota}
