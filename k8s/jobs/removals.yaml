# A ledger has one process, so there is nothing to scale and no replica to spare.
$patch: delete
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tributary
---
$patch: delete
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tributary
---
$patch: delete
apiVersion: v1
kind: ConfigMap
metadata:
  name: tributary-pipelines
