# Most clouds bring their own storage.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: cloud}, data: {cloud: "<CLOUD>", cluster: "<CLUSTER_NAME>"}}
