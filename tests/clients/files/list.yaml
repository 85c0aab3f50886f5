apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: first, labels: {set: listed}}, data: {a: "1"}}
  - {apiVersion: v1, kind: Secret, metadata: {name: second, labels: {set: listed}}, stringData: {b: "2"}}
