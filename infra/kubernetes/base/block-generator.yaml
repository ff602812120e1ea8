apiVersion: apps/v1
kind: Deployment
metadata:
  name: paceline-block-generator
  labels: {app.kubernetes.io/component: block-generator}
spec:
  # There is no `replicas`, because each apply would undo the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/component: block-generator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: block-generator}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: block-generator}
      containers:
        - name: paceline
          args: [serve, block-generator]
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
  name: paceline-block-generator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: block-generator}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: paceline-block-generator
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: paceline-block-generator
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: External
      external:
        # ../prometheus-adapter.yaml defines it.
        metric:
          name: paceline_blocks_in_progress
        # Three quarters of PACELINE_BLOCK_SLOTS, which leaves room while a new replica starts.
        target:
          type: AverageValue
          averageValue: "48"
