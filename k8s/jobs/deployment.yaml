apiVersion: apps/v1
kind: Deployment
metadata:
  name: tributary
spec:
  replicas: 1
  # The old pod must let go of the ledger before the new one starts.
  strategy:
    $patch: replace
    type: Recreate
  template:
    spec:
      # The base's 40 seconds for requests, and 10 for runs to clean up.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints: null
      containers:
        - name: tributary
          args:
            - --ctx=/etc/tributary/context/context.yaml
            - --jobs=/etc/tributary/jobs
          env:
            - name: TRIBUTARY_JOBS_DB
              value: /var/lib/tributary/jobs.db
          # AWS_REGION, AWS_ACCESS_KEY_ID and so on. A pod with a role needs no keys.
          envFrom:
            - secretRef:
                name: tributary-s3
                optional: true
          volumeMounts:
            - mountPath: /etc/tributary/pipelines
              $patch: delete
            - name: jobs
              mountPath: /etc/tributary/jobs
              readOnly: true
            - name: ledger
              mountPath: /var/lib/tributary
      volumes:
        - name: pipelines
          $patch: delete
        - name: jobs
          configMap:
            name: tributary-files
        - name: ledger
          persistentVolumeClaim:
            claimName: tributary-ledger
