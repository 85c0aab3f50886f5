apiVersion: example.test/v1
kind: Widget
metadata: {name: first}
