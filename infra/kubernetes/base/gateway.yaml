apiVersion: apps/v1
kind: Deployment
metadata:
  name: paceline-gateway
  labels: {app.kubernetes.io/component: gateway}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/component: gateway}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
      containers:
        - name: paceline
          args: [serve, gateway]
          envFrom:
            - configMapRef: {name: paceline-settings}
            - secretRef: {name: paceline-shared}
            - secretRef: {name: paceline-gateway}
          resources:
            requests: {cpu: 250m, memory: 512Mi, ephemeral-storage: 5Gi}
            # Up to four more processes read uploads.
            limits: {memory: 2Gi}
          env:
            - name: TMPDIR
              value: /uploads
          ports:
            - name: http
              containerPort: 8080
          lifecycle:
            # The ingress controller sends requests until it learns that the pod is stopping.
            preStop:
              exec:
                command: [sleep, "5"]
          volumeMounts:
            - name: uploads
              mountPath: /uploads
      volumes:
        # Uploads in progress can come to 4 GB, so this is on disk.
        - name: uploads
          emptyDir:
            sizeLimit: 5Gi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paceline-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: paceline-gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - name: http
      port: 80
      targetPort: http
