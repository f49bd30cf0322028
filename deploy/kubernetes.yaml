# Three nodes on one PostgreSQL. Set the image, and make the secret that is named below:
# see docs/monitoring.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: eventry
  labels: {app.kubernetes.io/name: eventry}
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: eventry}
  strategy:
    # A node cannot start without the database, so an old one goes only when a new one is ready.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: eventry}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      # The Service below would put variables of its own among the server's options.
      enableServiceLinks: false
      # The pause before the stop, 25 s for the requests under way, and some to spare.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: eventry}
      containers:
        - name: eventry
          image: eventry:0.1.0
          # After a restore of the database, a node saves the lost versions here.
          workingDir: /var/lib/eventry
          volumeMounts:
            - {name: work, mountPath: /var/lib/eventry}
          env:
            - name: EVENTRY_LISTEN
              value: 0.0.0.0:8081
            - name: EVENTRY_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: eventry, key: database-url}
            - name: EVENTRY_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: eventry, key: admin-key}
          ports:
            - {name: http, containerPort: 8081}
          # The port opens once the database is migrated and the registry is loaded.
          startupProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Requests keep coming until every proxy has dropped the pod. The image has no `sleep`,
            # so this is the kubelet's own, which needs Kubernetes 1.30.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - {name: work, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: eventry
  labels: {app.kubernetes.io/name: eventry}
spec:
  selector: {app.kubernetes.io/name: eventry}
  ports:
    - {name: http, port: 8081, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: eventry
  labels: {app.kubernetes.io/name: eventry}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: eventry}
