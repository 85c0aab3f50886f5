define:
  - &c {name: c, image: "example.test/busybox:1"}
  - &pod {metadata: {name: p}, spec: {containers: [*c]}}
  - &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  - &deployment
    metadata: {name: d}
    spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [*c]}}}
  - &claim {metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], storageClassName: $ns, resources: {requests: {storage: 2Gi}}}}
  - &here {matchLabels: {kubernetes.io/metadata.name: $ns}}
  - &maps {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}
  - &hook
    name: a.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    namespaceSelector: *here
    rules: [*maps]
    clientConfig: {service: {name: s, namespace: $ns, path: /check}}
  - &policy {metadata: {name: $ns}, spec: {matchConstraints: {resourceRules: [{<<: *maps, operations: [CREATE, UPDATE]}]}}}
  - &binding {metadata: {name: $ns}, spec: {policyName: $ns, validationActions: [Deny], matchResources: {namespaceSelector: *here}}}
behaviours:
  absent-namespace:
    - POST /api/v1/namespaces/$ns-absent/configmaps: {metadata: {name: a}}
    - DELETE /api/v1/namespaces/$ns-absent/configmaps/a
  terminating-namespace:
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - DELETE /api/v1/~:
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/configmaps: {metadata: {name: b}}
    - POST /api/v1/~/configmaps: {metadata: {generateName: b-}}
    - MERGE /api/v1/~/configmaps/a: {data: {k: v}}
  immortal-namespaces:
    - DELETE /api/v1/namespaces/default?dryRun=All
    - DELETE /api/v1/namespaces/kube-public?dryRun=All
  pod-is-completed:
    - POST /api/v1/~/pods: *pod
      set: {spec: {initContainers: [{<<: *c, name: i}]}}
  absent-account:
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: absent}}
  account-settings:
    - POST /api/v1/~/serviceaccounts: {metadata: {name: a}, automountServiceAccountToken: false, imagePullSecrets: [{name: s}]}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: a}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccount: a, automountServiceAccountToken: true, imagePullSecrets: [{name: t}]}}
  own-token-mount:
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {volumes: [{name: v, emptyDir: {}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]}}
  default-tolerations:
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {tolerations: [{operator: Exists}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]}}
  priority:
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: {name: $ns}, value: 7, preemptionPolicy: Never}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {priorityClassName: $ns}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {priorityClassName: absent}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {priority: 3}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {preemptionPolicy: Never}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {priorityClassName: system-node-critical}}
  runtime-class:
    - POST /apis/node.k8s.io/v1/runtimeclasses: {metadata: {name: $ns}, handler: h, overhead: {podFixed: {cpu: 100m}}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: k, operator: Exists}]}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {runtimeClassName: $ns}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {runtimeClassName: absent}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {runtimeClassName: $ns, nodeSelector: {a: c}}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {runtimeClassName: $ns, overhead: {cpu: "1"}}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {overhead: {cpu: "1"}}}
  new-node-is-tainted:
    - POST /api/v1/nodes?dryRun=All: {metadata: {name: $ns}}
  claim-resize:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns}, provisioner: example.test/p}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/persistentvolumeclaims: *claim
    - MERGE /api/v1/~/persistentvolumeclaims/c/status: {status: {phase: Bound}}
      quiet: true
    - MERGE /api/v1/~/persistentvolumeclaims/c: {spec: {resources: {requests: {storage: 3Gi}}}}
  limit-range-defaults:
    - POST /api/v1/~/limitranges: {metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: "1", memory: 1Gi}, defaultRequest: {cpu: 100m}}]}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {initContainers: [{<<: *c, name: i, resources: {limits: {cpu: 500m}}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {requests: {cpu: "2"}}}]}}
  limit-range-bounds:
    - POST /api/v1/~/limitranges: {metadata: {name: l}, spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: "1"}, maxLimitRequestRatio: {cpu: "2"}}]}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {requests: {cpu: 50m}, limits: {cpu: "2"}}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {requests: {cpu: 300m}}}]}}
  limit-range-for-pods:
    - POST /api/v1/~/limitranges: {metadata: {name: l}, spec: {limits: [{type: Pod, min: {cpu: 100m}, max: {memory: 1Gi}}]}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {limits: {cpu: "1", memory: 2Gi}}}]}}
  limit-range-for-claims:
    - POST /api/v1/~/limitranges: {metadata: {name: l}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/persistentvolumeclaims: *claim
  quota-counts:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {count/configmaps: "1", configmaps: "1"}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {count/configmaps: "1", configmaps: "1"}, used: {count/configmaps: "0", configmaps: "0"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - GET /api/v1/~/resourcequotas/q
    - SLEEP 500ms
    - POST /api/v1/~/configmaps: {metadata: {name: b}}
    - MERGE /api/v1/~/configmaps/a: {data: {k: v}}
  quota-compute:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {requests.cpu: "1", limits.memory: 1Gi, pods: "5"}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {requests.cpu: "1", limits.memory: 1Gi, pods: "5"}, used: {requests.cpu: 500m, limits.memory: "0", pods: "1"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {initContainers: [{<<: *c, name: a}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {limits: {cpu: 600m, memory: 2Gi}}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {limits: {cpu: 500m, memory: 1Gi}}}]}}
  quota-scopes:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {pods: "0"}, scopes: [BestEffort]}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {pods: "0"}, used: {pods: "0"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, resources: {requests: {cpu: "1"}}}]}}
  quota-by-priority:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {pods: "0"}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {pods: "0"}, used: {pods: "0"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {priorityClassName: system-node-critical}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
  quota-services:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {services.nodeports: "1"}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {services.nodeports: "1"}, used: {services.nodeports: "0"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/services: {metadata: {name: s}, spec: {type: NodePort, ports: [{name: a, port: 1}, {name: b, port: 2}]}}
  quota-storage:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {$ns.storageclass.storage.k8s.io/requests.storage: 1Gi}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {$ns.storageclass.storage.k8s.io/requests.storage: 1Gi}, used: {$ns.storageclass.storage.k8s.io/requests.storage: "0"}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/persistentvolumeclaims: *claim
  quota-with-unknown-usage:
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {secrets: "1"}}}
      quiet: true
    - MERGE /api/v1/~/resourcequotas/q/status: {status: {hard: {secrets: "1"}, used: {}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/secrets: {metadata: {name: s}}
  security-labels:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: strict, pod-security.kubernetes.io/warn-version: "1.30"}}}
  security-restricted:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, securityContext: *confined}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {securityContext: {runAsUser: 0, runAsNonRoot: false, seccompProfile: {type: Unconfined}}, volumes: [{name: a, hostPath: {path: /}}, {name: b, nfs: {server: s, path: /}}], initContainers: [{<<: *c, name: i, securityContext: {runAsUser: 0, capabilities: {add: [CHOWN, NET_BIND_SERVICE]}}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {os: {name: windows}}}
  security-baseline-host:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {hostPID: true, hostIPC: true, volumes: [{name: a, hostPath: {path: /}}], containers: [{<<: *c, ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 443}], livenessProbe: {tcpSocket: {host: h, port: 1}}}]}}
  security-baseline-context:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {containers: [{<<: *c, securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN, CHOWN, NET_RAW]}, seccompProfile: {type: Unconfined}, appArmorProfile: {type: Unconfined}}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}, {name: net.ipv4.tcp_rmem, value: "1"}], seLinuxOptions: {type: spc_t, user: u, role: r}}}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {hostUsers: false, containers: [{<<: *c, securityContext: {procMount: Unmasked}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}}}
  security-older-version:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.18}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {}}
  security-warns-on-controllers:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
      quiet: true
    - SLEEP 500ms
    - POST /apis/apps/v1/~/deployments: *deployment
      quiet: true
    - POST /apis/batch/v1/~/cronjobs: {metadata: {name: j}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [*c]}}}}}}
      quiet: true
  security-only-warns:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/warn: restricted, pod-security.kubernetes.io/audit: baseline}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods: *pod
      quiet: true
    - MERGE /api/v1/~/pods/p: {metadata: {labels: {a: b}}}
      quiet: true
  security-names-existing-pods:
    - POST /api/v1/~/pods: *pod
      quiet: true
    - POST /api/v1/~/pods: {<<: *pod, metadata: {name: q}}
      quiet: true
    - POST /api/v1/~/pods: {metadata: {name: r}, spec: {hostPID: true, containers: [*c]}}
      quiet: true
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
      quiet: true
    - SLEEP 500ms
  webhook-without-a-service:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, timeoutSeconds: 3}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /api/v1/~/secrets: {metadata: {name: s}}
  webhook-without-endpoints:
    - POST /api/v1/~/services: {metadata: {name: s}, spec: {ports: [{port: 443}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, clientConfig: {service: {name: s, namespace: $ns}}}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  webhook-on-a-wrong-port:
    - POST /api/v1/~/services: {metadata: {name: s}, spec: {ports: [{port: 80}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  webhook-with-a-broken-bundle:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, clientConfig: {service: {name: s, namespace: $ns}, caBundle: Cg==}}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  webhook-may-fail:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, failurePolicy: Ignore}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  webhook-object-selector:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, objectSelector: {matchLabels: {a: b}}, rules: [{<<: *maps, operations: ["*"]}]}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {labels: {a: b}}}
    - DELETE /api/v1/~/configmaps/a
  webhook-on-deletion:
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{<<: *maps, operations: [DELETE]}]}]}
      quiet: true
    - SLEEP 1s
    - DELETE /api/v1/~/configmaps/a
    - DELETE /api/v1/~/configmaps/absent
  webhook-on-subresources:
    - POST /apis/apps/v1/~/deployments: *deployment
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{apiGroups: [apps], apiVersions: ["*"], resources: [deployments/scale], operations: [UPDATE]}]}]}
      quiet: true
    - SLEEP 1s
    - MERGE /apis/apps/v1/~/deployments/d: {spec: {replicas: 2}}
      quiet: true
    - MERGE /apis/apps/v1/~/deployments/d/scale: {spec: {replicas: 3}}
  webhook-scope:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{<<: *maps, scope: Cluster}]}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  webhook-match-conditions:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, matchConditions: [{name: m, expression: "object.data.k == 'v'"}]}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: v}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: w}}
  webhook-comes-after-validation:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/configmaps: {metadata: {name: A}}
  policy-denies:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {validations: [{expression: "object.data.k != 'a'"}, {expression: "object.data.k != 'b'", message: no b, reason: Forbidden}, {expression: "object.data.k != 'c'", messageExpression: "'no ' + object.data.k + ' from ' + request.userInfo.username"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: a}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: b}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: c}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: d}}
  policy-warns:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {validations: [{expression: "false", message: one}, {expression: "false"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      set: {spec: {validationActions: [Warn, Audit]}}
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  policy-may-fail:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {failurePolicy: Ignore, validations: [{expression: "object.data.k == 'a'"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  policy-sees-the-old-object:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {matchConditions: [{name: m, expression: "request.operation == 'UPDATE'"}], variables: [{name: old, expression: oldObject.data.k}], validations: [{expression: "variables.old == object.data.k && namespaceObject.metadata.name == request.namespace"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: a}}
    - MERGE /api/v1/~/configmaps/a: {data: {k: b}}
    - MERGE /api/v1/~/configmaps/a: {data: {j: b}}
  policy-parameters:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {paramKind: {apiVersion: v1, kind: Secret}, validations: [{expression: object.metadata.name != params.type}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      set: {spec: {paramRef: {name: s, parameterNotFoundAction: Deny}}}
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /api/v1/~/secrets: {metadata: {name: s}, type: a}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /api/v1/~/configmaps: {metadata: {name: b}}
  policy-asks-the-authorizer:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {validations: [{expression: "authorizer.group('').resource('pods').check('get').allowed()"}, {expression: "authorizer.serviceAccount('default', 'default').path('/metrics').check('get').allowed()"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  policy-expressions-must-compile:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {validations: [{expression: "1 +"}, {expression: "1"}, {expression: "params.a == 1"}, {expression: object.a}, {expression: "true", messageExpression: "1"}]}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, matchConditions: [{name: m, expression: "foo"}]}]}
  default-classes:
    alone: true
    steps:
      - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.test/p}
      - POST /apis/networking.k8s.io/v1/ingressclasses: {metadata: {name: $ns, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}, spec: {controller: example.test/c}}
      - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: {name: $ns}, value: 7, globalDefault: true}
      - SLEEP 500ms
      - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: {name: $ns-b}, value: 7, globalDefault: true}
      - POST /api/v1/~/persistentvolumeclaims: *claim
        set: {spec: {storageClassName: null}}
      - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: {name: i}, spec: {defaultBackend: {service: {name: s, port: {number: 1}}}}}
      - POST /api/v1/~/pods: *pod
  mirror-pods:
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: n1}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: n1, serviceAccountName: default}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: n1, volumes: [{name: v, secret: {secretName: s}}]}}
  mountable-secrets:
    - POST /api/v1/~/serviceaccounts: {metadata: {name: a, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}, secrets: [{name: ok}]}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: a, volumes: [{name: v, secret: {secretName: s}}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: a, containers: [{<<: *c, env: [{name: E, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: a, initContainers: [{<<: *c, name: i, envFrom: [{secretRef: {name: s}}]}]}}
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {spec: {serviceAccountName: a, imagePullSecrets: [{name: ok}]}}
  update-keeps-what-admission-set:
    - POST /api/v1/~/pods: *pod
      quiet: true
    - MERGE /api/v1/~/pods/p: {spec: {priority: null, preemptionPolicy: null, tolerations: null}}
  volume-is-protected:
    - POST /api/v1/persistentvolumes?dryRun=All: {metadata: {name: $ns}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
  security-on-updates:
    - POST /api/v1/~/pods: *pod
      quiet: true
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
      quiet: true
    - SLEEP 500ms
    - MERGE /api/v1/~/pods/p: {metadata: {labels: {a: b}}}
      quiet: true
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: c, image: other}]}}
    - STRATEGIC /api/v1/~/pods/p/ephemeralcontainers: {spec: {ephemeralContainers: [{<<: *c, name: e}]}}
  security-annotations:
    - MERGE /api/v1/~: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}
      quiet: true
    - SLEEP 500ms
    - POST /api/v1/~/pods?dryRun=All: *pod
      set: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}}
  security-labels-on-creation:
    - POST /api/v1/namespaces?dryRun=All: {metadata: {name: $ns-b, labels: {pod-security.kubernetes.io/audit: "", pod-security.kubernetes.io/enforce-version: v2.0}}}
  webhook-on-namespaces:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{<<: *maps, resources: [namespaces], operations: [UPDATE]}]}]}
      quiet: true
    - SLEEP 1s
    - MERGE /api/v1/~: {metadata: {labels: {a: b}}}
  webhook-on-an-equivalent-version:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{apiGroups: [events.k8s.io], apiVersions: [v1], resources: [events], operations: [CREATE]}, {apiGroups: [autoscaling], apiVersions: [v1], resources: ["*"], operations: [CREATE]}]}]}
      quiet: true
    - SLEEP 1s
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: {name: h}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}}
    - POST /api/v1/~/events: {metadata: {name: e}, involvedObject: {namespace: $ns}}
  webhook-on-actions:
    - POST /api/v1/~/pods: *pod
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{<<: *maps, resources: [pods/*, serviceaccounts/token], operations: [CREATE, CONNECT]}]}]}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/pods/p/eviction: {metadata: {name: p}}
    - POST /api/v1/~/serviceaccounts/default/token: {}
    - POST /api/v1/~/pods/p/exec?command=ls&stdout=true: {}
  webhook-on-reviews:
    - POST /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations: {metadata: {name: $ns}, webhooks: [{<<: *hook, rules: [{apiGroups: [authorization.k8s.io], apiVersions: [v1], resources: [localsubjectaccessreviews], operations: [CREATE]}]}]}
      quiet: true
    - SLEEP 1s
    - POST /apis/authorization.k8s.io/v1/~/localsubjectaccessreviews: {spec: {user: a, resourceAttributes: {namespace: $ns}}}
  policy-on-deletion:
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {matchConstraints: {resourceRules: [{<<: *maps, operations: [DELETE], resourceNames: [a]}]}, validations: [{expression: "object != null || oldObject.metadata.name != request.name"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - DELETE /api/v1/~/configmaps/a
  policy-with-an-absent-kind:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {paramKind: {apiVersion: absent.example.test/v1, kind: Absent}, matchConstraints: {namespaceSelector: *here}, validations: [{expression: "true"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      set: {spec: {paramRef: {name: s, parameterNotFoundAction: Allow}}}
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  policy-variable-fails:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {variables: [{name: v, expression: object.data.k}], validations: [{expression: "variables.v == 1"}]}}
      quiet: true
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      quiet: true
    - SLEEP 5s
    - POST /api/v1/~/configmaps: {metadata: {name: a}}
  policy-variables-must-be-declared:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
      set: {spec: {variables: [{name: v, expression: "1"}, {name: "a b", expression: foo}], validations: [{expression: variables.w == 1}, {expression: variables.v}, {expression: request.nope == 1}]}}
  policy-by-name-spares-a-collection:
    steps:
      - POST /api/v1/~/configmaps: {metadata: {name: a}}
      - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
        set: {spec: {matchConstraints: {resourceRules: [{<<: *maps, operations: [DELETE], resourceNames: [a]}]}, validations: [{expression: "false"}]}}
      - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: *binding
      - DELETE /api/v1/~/configmaps/a?dryRun=All:
        until: 422
      - DELETE /api/v1/~/configmaps
