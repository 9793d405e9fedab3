# An hourly export that needs no server and no volume: its state is at the destination.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - cronjob.yaml

# Set newName to where you pushed the image.
images:
  - name: tributary
    newTag: 0.1.0

configMapGenerator:
  - name: tributary-archive-cpu
    files:
      - context.yaml
      - archive_cpu.yaml
