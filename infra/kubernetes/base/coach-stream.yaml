apiVersion: apps/v1
kind: Deployment
metadata:
  name: paceline-coach-stream
  labels: {app.kubernetes.io/component: coach-stream}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: coach-stream}
  template:
    metadata:
      labels: {app.kubernetes.io/component: coach-stream}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: coach-stream}
      containers:
        - name: paceline
          args: [serve, coach-stream]
          envFrom:
            - configMapRef: {name: paceline-settings}
            - secretRef: {name: paceline-shared}
            - secretRef: {name: paceline-postgres}
            - secretRef: {name: paceline-digest, optional: true}
            - secretRef: {name: paceline-providers}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paceline-coach-stream
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: coach-stream}
