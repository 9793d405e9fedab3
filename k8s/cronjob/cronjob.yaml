apiVersion: batch/v1
kind: CronJob
metadata:
  name: tributary-archive-cpu
spec:
  schedule: "10 * * * *"
  timeZone: Etc/UTC
  # A second run would only find the destination's lease taken.
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # Or a source that hangs would keep every later run from starting. Checkpoints are kept.
      activeDeadlineSeconds: 21600
      template:
        metadata:
          labels:
            app.kubernetes.io/name: tributary-archive-cpu
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          # They would add TRIBUTARY_* variables that are not settings.
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: tributary
              image: tributary
              args:
                - run
                - archive_cpu
                - --ctx=/etc/tributary/job/context.yaml
                - --jobs=/etc/tributary/job/archive_cpu.yaml
              env:
                # Less than the scratch volume holds.
                - name: TRIBUTARY_SPILL_LIMIT
                  value: 3G
              # You create this Secret, with the variables that context.yaml names and AWS's own.
              envFrom:
                - secretRef:
                    name: tributary-archive
              resources:
                requests:
                  cpu: "1"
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
              volumeMounts:
                - name: job
                  mountPath: /etc/tributary/job
                  readOnly: true
                - name: scratch
                  mountPath: /tmp
          volumes:
            - name: job
              configMap:
                name: tributary-archive-cpu
            - name: scratch
              emptyDir:
                sizeLimit: 4Gi
