# Three replicas on one PostgreSQL. They need the secret "hitscan": see docs/scaling.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hitscan
spec:
  replicas: 3
  # An old replica goes only once the new one has been in DNS for longer than caches keep an answer.
  minReadySeconds: 35
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: hitscan}
  template:
    metadata:
      labels: {app: hitscan}
    spec:
      # Kubernetes would otherwise set variables that start with HITSCAN_, as the flags' do.
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: hitscan
          image: hitscan # Where you have pushed it.
          imagePullPolicy: IfNotPresent
          env:
            - name: HITSCAN_DATABASE
              value: postgresql://hitscan@hitscan-postgres/hitscan
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: hitscan, key: postgres-password}
            - name: HITSCAN_API_KEY
              valueFrom:
                secretKeyRef: {name: hitscan, key: api-key}
            - name: HITSCAN_LOG_FORMAT
              value: json
            # Without a CPU limit, it would start a thread for each of the node's processors.
            - name: HITSCAN_THREADS
              value: "2"
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          lifecycle:
            # It goes on serving while its address is taken out of DNS and load balancers.
            preStop:
              exec: {command: [sleep, "10"]}
          # Neither depends on the database, since loaded scenes answer without it.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 15
            timeoutSeconds: 5
          resources:
            # The server keeps to three quarters of the limit.
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
# Headless, so that its name has the address of every replica and clients spread their calls.
apiVersion: v1
kind: Service
metadata:
  name: hitscan
spec:
  clusterIP: None
  selector: {app: hitscan}
  ports:
    - {name: grpc, port: 50051}
    - {name: http, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hitscan
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hitscan}
---
# One database, without a standby. To use a managed one, leave out these two and change
# HITSCAN_DATABASE.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hitscan-postgres
spec:
  serviceName: hitscan-postgres
  replicas: 1
  selector:
    matchLabels: {app: hitscan-postgres}
  template:
    metadata:
      labels: {app: hitscan-postgres}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: postgres
          image: postgres:15
          args: [-c, max_connections=200, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
          env:
            - name: POSTGRES_USER
              value: hitscan
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: hitscan, key: postgres-password}
            - name: PGDATA
              value: /var/lib/postgresql/data/hitscan
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=hitscan]
            periodSeconds: 2
          resources:
            requests: {cpu: "1", memory: 2Gi}
          volumeMounts:
            - {name: scenes, mountPath: /var/lib/postgresql/data}
  volumeClaimTemplates:
    - metadata:
        name: scenes
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: hitscan-postgres
spec:
  clusterIP: None
  selector: {app: hitscan-postgres}
  ports:
    - {name: postgres, port: 5432}
