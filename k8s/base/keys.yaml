# Who may call the service. The keys themselves are in the Secret tributary-credentials.
kind: keys
spec:
  keys:
    - name: app
      key_file: /etc/tributary/credentials/app-key
      rights: ["pipeline:*"]
    - name: prometheus
      key_file: /etc/tributary/credentials/prometheus-key
      rights: [metrics]
