# The way in from outside.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: ingress}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: ingress}
    rules:
      - apiGroups: ["", discovery.k8s.io]
        resources: [services, secrets, configmaps, endpointslices]
        verbs: [get, list, watch]
      - apiGroups: [networking.k8s.io]
        resources: [ingresses, ingresses/status, ingressclasses]
        verbs: [get, list, watch, update]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: ingress}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ingress"}
    subjects: [{kind: ServiceAccount, name: ingress, namespace: ingress}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: ingress-leader}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: ingress-leader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "ingress-leader"}
    subjects: [{kind: ServiceAccount, name: ingress, namespace: ingress}]
  - apiVersion: networking.k8s.io/v1
    kind: IngressClass
    metadata: {name: nginx}
    spec: {controller: k8s.io/ingress-nginx}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: ingress}, data: {use-forwarded-headers: "true"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: ingress}
    spec:
      selector: {matchLabels: {app: ingress}}
      template:
        metadata: {labels: {app: ingress}}
        spec:
          serviceAccountName: ingress
          priorityClassName: platform
          containers:
            - name: ingress
              image: <REGISTRY>/ingress-nginx-controller:v1.13.0
              args: [/nginx-ingress-controller, --configmap=ingress/ingress, --default-ssl-certificate=ingress/wildcard-tls]
              readinessProbe: {httpGet: {path: /healthz, port: 10254}, periodSeconds: 2}
  - apiVersion: v1
    kind: Service
    metadata: {name: ingress}
    spec: {type: <INGRESS_SERVICE_TYPE>, selector: {app: ingress}, ports: [{name: http, port: 80}, {name: https, port: 443}]}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: ingress}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: ingress}}}
