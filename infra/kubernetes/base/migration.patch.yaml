# Each service that uses Postgres migrates before it starts. A Job could not promise that order,
# and a replica takes work from NATS whether or not Kubernetes finds it ready. Migrations take a
# lock, and do nothing if the schema is current or newer.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      initContainers:
        - name: migrate
          image: paceline
          args: [migrate]
          envFrom:
            - configMapRef: {name: paceline-settings}
            - secretRef: {name: paceline-shared}
            - secretRef: {name: paceline-postgres}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
