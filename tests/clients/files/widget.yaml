apiVersion: kubectl.example.test/v1
kind: Widget
metadata: {name: small}
spec: {size: 1}
