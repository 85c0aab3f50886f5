spec:
  template:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: manager
          image: example.test/busybox:4
          args: null
          livenessProbe: null
          readinessProbe: null
          securityContext: {runAsUser: 1000}
