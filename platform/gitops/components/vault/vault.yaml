# Vault on raft. A sealed server is not ready, so later waves wait until the bootstrap has unsealed it.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: vault}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: vault-delegator}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
    subjects: [{kind: ServiceAccount, name: vault, namespace: vault}]
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: vault}
    data:
      vault.hcl: |
        ui = true
        disable_mlock = true
        storage "raft" { path = "/vault/data" }
        listener "tcp" {
          address = "0.0.0.0:8200"
          tls_disable = true
        }
        <VAULT_SEAL_STANZA>
  - {apiVersion: v1, kind: Service, metadata: {name: vault}, spec: {selector: {app: vault}, ports: [{port: 8200}]}}
  - apiVersion: v1
    kind: Service
    metadata: {name: vault-internal}
    spec:
      clusterIP: None
      publishNotReadyAddresses: true
      selector: {app: vault}
      ports: [{name: api, port: 8200}, {name: raft, port: 8201}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: vault}
    spec:
      serviceName: vault-internal
      replicas: <VAULT_REPLICAS>
      podManagementPolicy: Parallel
      updateStrategy: {type: OnDelete}
      volumeClaimTemplates:
        - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}
      selector: {matchLabels: {app: vault}}
      template:
        metadata: {labels: {app: vault}}
        spec:
          serviceAccountName: vault
          priorityClassName: platform
          volumes: [{name: config, configMap: {name: vault}}]
          containers:
            - name: vault
              image: <REGISTRY>/vault:2.0.1
              command: [vault, server, -config=/vault/config/vault.hcl]
              env:
                - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
                - {name: VAULT_RAFT_NODE_ID, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                - {name: VAULT_API_ADDR, value: "http://$(POD_IP):8200"}
                - {name: VAULT_CLUSTER_ADDR, value: "https://$(VAULT_RAFT_NODE_ID).vault-internal:8201"}
                - {name: VAULT_SEAL_TYPE, value: "<VAULT_SEAL>"}
              readinessProbe: {httpGet: {path: "/v1/sys/health?standbyok=true", port: 8200}, periodSeconds: 2}
              volumeMounts: [{name: config, mountPath: /vault/config}, {name: data, mountPath: /vault/data}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: vault}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: vault}}}
