apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

labels:
  - pairs:
      app.kubernetes.io/name: tributary
    includeSelectors: true

resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml

# Set newName to where you pushed the image.
images:
  - name: tributary
    newTag: 0.1.0

configMapGenerator:
  - name: tributary-context
    files:
      - context.yaml
      - keys.yaml
  - name: tributary-pipelines
    files:
      - pipelines/cpu_by_host.yaml
      - pipelines/user_by_id.yaml

# Fixed names let running pods reload a change. A hash would replace the pods.
generatorOptions:
  disableNameSuffixHash: true
