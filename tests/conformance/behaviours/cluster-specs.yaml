define:
  - &meta {name: a}
  - &wide {name: $ns}
  - &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &volume {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}
  - &hook {name: a.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: s, namespace: $ns}}}
  - &owner {apiVersion: v1, kind: Pod, controller: true}
behaviours:
  names:
    - POST /api/v1/~/configmaps: {}
    - POST /api/v1/~/configmaps: {metadata: {name: A_b}}
    - POST /api/v1/namespaces: {metadata: {name: a.b}}
    - POST /api/v1/~/serviceaccounts: {metadata: {name: "-"}}
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: a/b%}}
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: a/b}}
    - POST /apis/policy/v1/~/poddisruptionbudgets: {}
  labels:
    - POST /api/v1/~/configmaps: {metadata: {name: a, labels: {a/b/c: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-}}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, labels: {/: "<é>\n"}, annotations: {A_/b: c}}}
  owners-and-finalizers:
    - POST /api/v1/~/configmaps: {metadata: {name: a, ownerReferences: [{}, {<<: *owner, name: a, uid: a}, {<<: *owner, name: b, uid: b}]}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, finalizers: [plain, "a b", orphan, foregroundDeletion]}}
  no-new-finalizers-while-deleting:
    - POST /api/v1/~/configmaps: {metadata: {name: a, finalizers: [example.test/a]}}
    - DELETE /api/v1/~/configmaps/a
    - MERGE /api/v1/~/configmaps/a: {metadata: {finalizers: [example.test/a, example.test/b]}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {finalizers: null}}
  bad-label-on-update:
    - POST /api/v1/~/serviceaccounts: {metadata: *meta, secrets: [{name: s, namespace: x}]}
    - MERGE /api/v1/~/serviceaccounts/a: {metadata: {labels: {a: "-"}}}
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: *meta}
    - MERGE /apis/rbac.authorization.k8s.io/v1/~/roles/a: {metadata: {labels: {a: "-"}}}
    - MERGE /api/v1/namespaces/$ns: {metadata: {labels: {a: "-"}}}
  config-map-keys:
    - POST /api/v1/~/configmaps: {metadata: *meta, data: {"a b": c}, binaryData: {..a: YQ==}}
    - POST /api/v1/~/configmaps: {metadata: *meta, data: {a: b}, binaryData: {a: YQ==}}
  immutable-config-map:
    - POST /api/v1/~/configmaps: {metadata: *meta, immutable: true, data: {a: b}}
    - MERGE /api/v1/~/configmaps/a: {immutable: false, data: {a: c}, binaryData: {b: YQ==}}
    - GET /api/v1/~/configmaps:
      accept: table
  secret-string-data:
    - POST /api/v1/~/secrets: {metadata: *meta, immutable: true, data: {a: YQ==, b: YQ==}, stringData: {a: z, c: ""}}
    - MERGE /api/v1/~/secrets/a: {type: other, stringData: {a: x}}
    - GET /api/v1/~/secrets?fieldSelector=type=Opaque:
      accept: table
  secret-types:
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/tls}
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/basic-auth}
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/ssh-auth}
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/service-account-token}
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/dockercfg}
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: nope}}
  unreadable-certificate-warns:
    - POST /api/v1/~/secrets: {metadata: *meta, type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}}
  claim-defaults-and-table:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta, spec: {<<: *claim, storageClassName: s, dataSource: {kind: PersistentVolumeClaim, name: b}}}
    - GET /api/v1/~/persistentvolumeclaims:
      accept: table
  claim-fields:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta}
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta, spec: {accessModes: [x, ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: 0}}, storageClassName: A, volumeMode: x, dataSourceRef: {kind: K}}}
  claim-is-immutable:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta, spec: {<<: *claim, storageClassName: s}}
      quiet: true
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {storageClassName: t, volumeMode: Block}}
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {resources: {requests: {storage: 1Mi}}}}
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {volumeName: v}}
  volume-defaults-and-table:
    - POST /api/v1/persistentvolumes: {metadata: *wide, spec: {<<: *volume, persistentVolumeReclaimPolicy: Recycle}}
    - GET /api/v1/persistentvolumes/$ns:
      accept: table
    - MERGE /api/v1/persistentvolumes/$ns: {spec: {hostPath: {path: /b}, volumeMode: Block}}
  volume-fields:
    - POST /api/v1/persistentvolumes: {metadata: *wide}
    - POST /api/v1/persistentvolumes: {metadata: *wide, spec: {accessModes: [x], capacity: {storage: 0}, local: {}, persistentVolumeReclaimPolicy: x, storageClassName: A}}
    - POST /api/v1/persistentvolumes: {metadata: *wide, spec: {<<: *volume, hostPath: null, csi: {}, nodeAffinity: {}}}
  storage-class:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: *wide, reclaimPolicy: Recycle, volumeBindingMode: x, allowedTopologies: [{matchLabelExpressions: [{key: a}]}]}
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: *wide, provisioner: example.test/a}
    - MERGE /apis/storage.k8s.io/v1/storageclasses/$ns: {provisioner: example.test/b, parameters: {a: b}, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}
    - GET /apis/storage.k8s.io/v1/storageclasses/$ns:
      accept: table
  storage-driver:
    - POST /apis/storage.k8s.io/v1/csidrivers: {metadata: *wide, spec: {fsGroupPolicy: x, volumeLifecycleModes: [x]}}
    - POST /apis/storage.k8s.io/v1/csidrivers: {metadata: *wide, spec: {}}
    - MERGE /apis/storage.k8s.io/v1/csidrivers/$ns: {spec: {attachRequired: false}}
    - MERGE /apis/storage.k8s.io/v1/csidrivers/$ns: {spec: {podInfoOnMount: true}}
    - GET /apis/storage.k8s.io/v1/csidrivers/$ns:
      accept: table
  volume-attachment:
    - POST /apis/storage.k8s.io/v1/volumeattachments: {metadata: *wide}
    - POST /apis/storage.k8s.io/v1/volumeattachments: {metadata: *wide, spec: {attacher: a, nodeName: b, source: {persistentVolumeName: c}}}
    - MERGE /apis/storage.k8s.io/v1/volumeattachments/$ns: {spec: {nodeName: d}}
    - GET /apis/storage.k8s.io/v1/volumeattachments/$ns:
      accept: table
  role-rules:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: *meta, rules: [{}, {verbs: [get], nonResourceURLs: [/a], resources: [pods]}]}
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: *wide, aggregationRule: {}}
  binding-subjects:
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: {metadata: *meta, roleRef: {apiGroup: x}, subjects: [{}, {kind: ServiceAccount, name: A, apiGroup: x}, {kind: User, name: a, apiGroup: x}]}
    - POST /apis/rbac.authorization.k8s.io/v1/clusterrolebindings: {metadata: *wide, roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}]}
  role-reference-is-fixed:
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: {metadata: *meta, roleRef: {kind: Role, name: a}, subjects: [{kind: User, name: u}, {kind: Group, name: g}, {kind: ServiceAccount, name: s}]}
    - MERGE /apis/rbac.authorization.k8s.io/v1/~/rolebindings/a: {roleRef: {name: b}}
    - GET /apis/rbac.authorization.k8s.io/v1/~/rolebindings:
      accept: table
  webhook-defaults:
    - POST /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations:
        metadata: *wide
        webhooks: [{<<: *hook, rules: [{operations: [CREATE], apiGroups: [$ns.example.test], apiVersions: [v1], resources: [things]}]}]
    - GET /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/$ns:
      accept: table
  webhook-fields:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations:
        metadata: *wide
        webhooks: [{}, {<<: *hook, name: a.b, sideEffects: Some, timeoutSeconds: 31, failurePolicy: x, matchPolicy: x, admissionReviewVersions: [v2, v2], matchConditions: [{}]}, *hook, *hook]
    - POST /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations: {metadata: *wide, webhooks: [{reinvocationPolicy: x, timeoutSeconds: 0, matchConditions: [{}]}]}
  webhook-rules:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations:
        metadata: *wide
        webhooks: [{<<: *hook, rules: [{}, {operations: ["*", GET], apiGroups: ["*", a], apiVersions: ["*", ""], resources: ["*", a/*, a/b, "*/*", c], scope: x}]}]
  webhook-addresses:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: *wide, webhooks: [{<<: *hook, clientConfig: {url: "http://u@example.test/a?b=c#d"}}]}
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: *wide, webhooks: [{<<: *hook, clientConfig: {service: {port: 0, path: ab//C}}}]}
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: *wide, webhooks: [{<<: *hook, clientConfig: {service: {name: s}}}]}
  admission-policy:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: {metadata: *wide}
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: {metadata: *wide}
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies:
        metadata: *wide
        spec: {validations: [{expression: "true"}], matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [$ns.example.test], apiVersions: [v1], resources: [things]}]}}
    - GET /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/$ns:
      accept: table
  api-service:
    - POST /apis/apiregistration.k8s.io/v1/apiservices: {metadata: *meta, spec: {insecureSkipTLSVerify: true, caBundle: YQ==}}
    - POST /apis/apiregistration.k8s.io/v1/apiservices: {metadata: *meta, spec: {group: A, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {port: 0}}}
    - POST /apis/apiregistration.k8s.io/v1/apiservices?dryRun=All: {metadata: {name: v1.$ns.example.test}, spec: {group: $ns.example.test, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}
  namespace-keeps-its-label-and-finalizer:
    - POST /api/v1/namespaces: {metadata: {name: $ns-b}, spec: {finalizers: [plain]}}
    - POST /api/v1/namespaces: {metadata: {name: $ns-b}, status: {phase: Terminating}}
    - MERGE /api/v1/namespaces/$ns-b: {metadata: {labels: null}, spec: {finalizers: null}}
    - MERGE /api/v1/namespaces/$ns-b/status: {status: {phase: Terminating}}
    - GET /api/v1/namespaces/$ns-b:
      accept: table
  node:
    - POST /api/v1/nodes: {metadata: *wide, spec: {podCIDR: x, taints: [{}, {key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]}}
    - POST /api/v1/nodes: {metadata: {name: $ns, labels: {node-role.kubernetes.io/a: ""}}, spec: {podCIDR: 192.0.2.0/24, providerID: a, unschedulable: true}, status: {capacity: {cpu: 1}}}
    - MERGE /api/v1/nodes/$ns: {spec: {podCIDR: 198.51.100.0/24, providerID: b}}
    - GET /api/v1/nodes/$ns:
      accept: table
  quota:
    - POST /api/v1/~/resourcequotas: {metadata: *meta, spec: {hard: {things: -1}, scopes: [x]}}
    - POST /api/v1/~/resourcequotas: {metadata: *meta, spec: {hard: {secrets: 500m}, scopes: [BestEffort, NotBestEffort]}}
    - POST /api/v1/~/resourcequotas: {metadata: *meta, spec: {scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: In}, {scopeName: x, operator: x}]}}}
    - POST /api/v1/~/resourcequotas: {metadata: *meta, spec: {hard: {pods: 1, limits.cpu: 1}}}
    - MERGE /api/v1/~/resourcequotas/a: {spec: {scopes: [Terminating]}}
    - MERGE /api/v1/~/resourcequotas/a/status: {status: {hard: {pods: 1, limits.cpu: 1}, used: {pods: 0}}}
    - GET /api/v1/~/resourcequotas:
      accept: table
  limit-range:
    - POST /api/v1/~/limitranges: {metadata: *meta, spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 900m}}, {type: Pod, default: {cpu: 1}}, {type: PersistentVolumeClaim}, {type: x}]}}
    - POST /api/v1/~/limitranges: {metadata: *meta, spec: {limits: [{type: Container, min: {memory: 1Mi}, max: {cpu: 1}}]}}
    - GET /api/v1/~/limitranges:
      accept: table
  lease:
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: *meta, spec: {leaseDurationSeconds: 0, leaseTransitions: -1}}
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: *meta, spec: {holderIdentity: me, strategy: OldestEmulationVersion}}
    - GET /apis/coordination.k8s.io/v1/~/leases:
      accept: table
  priority-class:
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: {name: system-$ns}, value: 1}
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: *wide, value: 2000000000, preemptionPolicy: x}
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: *wide, value: 1}
    - MERGE /apis/scheduling.k8s.io/v1/priorityclasses/$ns: {value: 2, preemptionPolicy: Never}
    - GET /apis/scheduling.k8s.io/v1/priorityclasses/$ns:
      accept: table
  runtime-class:
    - POST /apis/node.k8s.io/v1/runtimeclasses: {metadata: *wide}
    - POST /apis/node.k8s.io/v1/runtimeclasses: {metadata: *wide, handler: a}
    - MERGE /apis/node.k8s.io/v1/runtimeclasses/$ns: {handler: b}
  core-events:
    - POST /api/v1/~/events: {metadata: *meta}
    - POST /api/v1/~/events: {metadata: *meta, involvedObject: {namespace: $ns}, eventTime: "2020-01-01T00:00:00.000000Z"}
    - POST /api/v1/~/events: {metadata: *meta, involvedObject: {kind: Pod, name: p, namespace: $ns}, reason: R, message: " m ", source: {component: c, host: h}}
    - GET /api/v1/~/events?fieldSelector=involvedObject.name=p,source=c:
      accept: table
    - GET /apis/events.k8s.io/v1/~/events?fieldSelector=regarding.kind=Pod
  new-style-events:
    - POST /apis/events.k8s.io/v1/~/events: {metadata: *meta, regarding: {namespace: $ns}, deprecatedCount: 1, series: {count: 1}}
    - POST /apis/events.k8s.io/v1/~/events: {metadata: *meta, regarding: {namespace: $ns}, eventTime: "2020-01-01T00:00:00.000000Z", type: Normal, reason: R, action: A, reportingController: c, reportingInstance: i}
    - MERGE /apis/events.k8s.io/v1/~/events/a: {note: changed, reason: S}
  signing-request:
    - POST /apis/certificates.k8s.io/v1/certificatesigningrequests: {metadata: *wide, spec: {request: YQ==, signerName: a, usages: [x], expirationSeconds: 1}}
  flow-control:
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/flowschemas: {metadata: *wide, spec: {matchingPrecedence: 1, rules: [{}]}}
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations: {metadata: *wide, spec: {type: Limited}}
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations?dryRun=All: {metadata: *wide, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/flowschemas?dryRun=All: {metadata: *wide, spec: {priorityLevelConfiguration: {name: a}}}
  device-claims:
    - POST /apis/resource.k8s.io/v1/~/resourceclaims: {metadata: *meta, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
    - GET /apis/resource.k8s.io/v1/~/resourceclaims:
      accept: table
