# What the pods of all five services share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their NEWSLOOM_* variables would be taken for misspelt settings
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: newsloom
          image: newsloom
          env:
            - { name: NEWSLOOM_CONFIG, value: /etc/newsloom/newsloom.toml }
          envFrom:
            - secretRef: { name: newsloom-secrets }
          ports:
            - { name: http, containerPort: 8470 }
            - { name: grpc, containerPort: 8471 }
          # It answers while the service loads and waits for Kafka.
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # A replica that is rebuilding its archive is alive, but gets no calls.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/newsloom, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: settings
          configMap: { name: newsloom-settings }
        - name: scratch
          emptyDir: {}
