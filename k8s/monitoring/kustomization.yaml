# The base, for a cluster that has the Prometheus Operator and Grafana's dashboard sidecar.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../base
  - service-monitor.yaml

labels:
  - pairs:
      app.kubernetes.io/name: tributary

configMapGenerator:
  - name: tributary-dashboard
    files:
      - tributary.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
