# One pod that runs jobs, with the base's image and sources. Apply it beside the base, or alone.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

nameSuffix: -jobs

resources:
  - ../base
  - ledger.yaml

patches:
  - path: deployment.yaml
  - path: removals.yaml
  # The pod's own label keeps the base's Service from sending it requests. Its Service keeps the
  # base's label, by which the ServiceMonitor finds it.
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/selector/matchLabels, value: {app.kubernetes.io/name: tributary-jobs}}
      - {op: replace, path: /spec/template/metadata/labels, value: {app.kubernetes.io/name: tributary-jobs}}
  - target: {kind: Service}
    patch: |
      - {op: replace, path: /spec/selector, value: {app.kubernetes.io/name: tributary-jobs}}

configMapGenerator:
  - name: tributary-context
    behavior: merge
    files:
      - keys.yaml
  - name: tributary-files
    files:
      - jobs/archive_cpu.yaml

generatorOptions:
  disableNameSuffixHash: true
