apiVersion: apps/v1
kind: StatefulSet
metadata: {name: argocd-application-controller}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: argocd-application-controller}}
  template:
    metadata: {labels: {app.kubernetes.io/name: argocd-application-controller}}
    spec:
      serviceAccountName: argocd
      containers:
        - name: controller
          image: {{ .Values.image | quote }}
          args: [argocd-application-controller]
          env:
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth, optional: true}}}
            - {name: ARGOCD_SYNC_WAVE_DELAY, value: {{ .Values.syncWaveDelay | quote }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-server}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: argocd-server}}
  template:
    metadata: {labels: {app.kubernetes.io/name: argocd-server}}
    spec:
      serviceAccountName: argocd
      containers:
        # TLS ends at the ingress, and a port-forward is inside the API server's.
        - name: server
          image: {{ .Values.image | quote }}
          args: [argocd-server, --insecure]
          env:
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth, optional: true}}}
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2}
---
apiVersion: v1
kind: Service
metadata: {name: argocd-server}
spec: {selector: {app.kubernetes.io/name: argocd-server}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: argocd-repo-server}}
  template:
    metadata: {labels: {app.kubernetes.io/name: argocd-repo-server}}
    spec:
      containers:
        - name: repo-server
          image: {{ .Values.image | quote }}
          args: [argocd-repo-server]
          env:
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth, optional: true}}}
---
apiVersion: v1
kind: Service
metadata: {name: argocd-repo-server}
spec: {selector: {app.kubernetes.io/name: argocd-repo-server}, ports: [{port: 8081}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-redis}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: argocd-redis}}
  template:
    metadata: {labels: {app.kubernetes.io/name: argocd-redis}}
    spec:
      containers:
        - name: redis
          image: {{ .Values.redisImage | quote }}
          args: [--save, "", --requirepass, $(REDIS_PASSWORD)]
          env:
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: argocd-redis, key: auth, optional: true}}}
---
apiVersion: v1
kind: Service
metadata: {name: argocd-redis}
spec: {selector: {app.kubernetes.io/name: argocd-redis}, ports: [{port: 6379}]}
