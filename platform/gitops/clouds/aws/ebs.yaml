# A new EKS cluster lacks the driver that its own storage class names.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: cloud}, data: {cloud: "<CLOUD>", cluster: "<CLUSTER_NAME>"}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: ebs.csi.aws.com}, spec: {attachRequired: true}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: ebs-csi-controller}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: ebs-csi-controller}
    rules:
      - apiGroups: [""]
        resources: [persistentvolumes, persistentvolumeclaims, events]
        verbs: [get, list, watch, create, update, patch, delete]
      - apiGroups: ["", storage.k8s.io]
        resources: [nodes, storageclasses, csinodes, volumeattachments]
        verbs: [get, list, watch]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: ebs-csi-controller}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ebs-csi-controller"}
    subjects: [{kind: ServiceAccount, name: ebs-csi-controller, namespace: kube-system}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: ebs-csi-controller}
    spec:
      selector: {matchLabels: {app: ebs-csi-controller}}
      template:
        metadata: {labels: {app: ebs-csi-controller}}
        spec:
          serviceAccountName: ebs-csi-controller
          containers:
            - name: ebs-csi-controller
              image: <REGISTRY>/aws-ebs-csi-driver:v1.48.0
              args: [controller]
