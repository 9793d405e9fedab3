# Who may call the jobs' pod. The keys themselves are in the Secret tributary-credentials.
kind: keys
spec:
  keys:
    - name: scheduler
      key_file: /etc/tributary/credentials/jobs-key
      rights: ["job:*"]
    - name: prometheus
      key_file: /etc/tributary/credentials/prometheus-key
      rights: [metrics]
