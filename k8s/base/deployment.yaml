apiVersion: apps/v1
kind: Deployment
metadata:
  name: tributary
spec:
  # The autoscaler sets the replicas, and kustomization.yaml the selectors.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    spec:
      automountServiceAccountToken: false
      # They would add TRIBUTARY_* variables that are not settings.
      enableServiceLinks: false
      # More than the shutdown delay and timeout together.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tributary
      containers:
        - name: tributary
          image: tributary
          args:
            - --ctx=/etc/tributary/context/context.yaml
            - --pipeline=/etc/tributary/pipelines
          env:
            - name: TRIBUTARY_ACCESS_KEYS_FILE
              value: /etc/tributary/context/keys.yaml
            # A rollout during a source's outage must not crash-loop.
            - name: TRIBUTARY_SOURCES_REQUIRED
              value: "false"
            # Long enough for the Service to stop sending requests here.
            - name: TRIBUTARY_SHUTDOWN_DELAY
              value: 5s
            # Longer than a query's deadline, which is 30s by default.
            - name: TRIBUTARY_SHUTDOWN_TIMEOUT
              value: 35s
            # Less than the scratch volume holds.
            - name: TRIBUTARY_SPILL_LIMIT
              value: 3G
            - name: TRIBUTARY_LOG_JSON
              value: "true"
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /q/health/started
              port: http
            periodSeconds: 1
            # Sources have a minute to give their tables.
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /q/health/live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /q/health/ready
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          # The memory budgets and the number of threads follow the limits.
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
              ephemeral-storage: 4Gi
            limits:
              cpu: "2"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Whole directories: a subPath mount never sees a change.
          volumeMounts:
            - name: context
              mountPath: /etc/tributary/context
              readOnly: true
            - name: pipelines
              mountPath: /etc/tributary/pipelines
              readOnly: true
            - name: credentials
              mountPath: /etc/tributary/credentials
              readOnly: true
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: context
          configMap:
            name: tributary-context
        - name: pipelines
          configMap:
            name: tributary-pipelines
        # You create this Secret, with the entries that context.yaml and keys.yaml name.
        - name: credentials
          secret:
            secretName: tributary-credentials
            defaultMode: 288 # r--r-----
        - name: scratch
          emptyDir:
            sizeLimit: 4Gi
