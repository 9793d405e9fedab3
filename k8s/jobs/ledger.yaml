apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tributary-ledger
  labels:
    app.kubernetes.io/name: tributary
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
