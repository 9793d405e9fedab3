apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tributary
spec:
  # The alerts expect job="tributary", whatever the Service is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: tributary
  endpoints:
    - port: http
      path: /q/metrics
      interval: 15s
      authorization:
        credentials:
          name: tributary-credentials
          key: prometheus-key
