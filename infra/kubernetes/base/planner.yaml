apiVersion: apps/v1
kind: Deployment
metadata:
  name: paceline-planner
  labels: {app.kubernetes.io/component: planner}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: planner}
  template:
    metadata:
      labels: {app.kubernetes.io/component: planner}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: planner}
      containers:
        - name: paceline
          args: [serve, planner]
          envFrom:
            - configMapRef: {name: paceline-settings}
            - secretRef: {name: paceline-shared}
            - secretRef: {name: paceline-postgres}
            - secretRef: {name: paceline-planner, optional: true}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paceline-planner
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: planner}
