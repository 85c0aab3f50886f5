define:
  - &c {name: c, image: "example.test/app:1"}
  - &meta {name: a}
  - &wide {name: $ns}
  - &once {spec: {restartPolicy: Never, containers: [*c]}}
  - &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &rules {resourceRules: [{operations: [CREATE], apiGroups: [$ns.example.test], apiVersions: [v1], resources: [things]}]}
behaviours:
  older-volume-sources:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          spec:
            containers: [*c]
            volumes:
              - {name: a, gcePersistentDisk: {partition: 256}}
              - {name: b, awsElasticBlockStore: {partition: -1}}
              - {name: c, iscsi: {iqn: x, lun: 256}}
              - {name: d, fc: {}}
              - {name: e, flocker: {}}
              - {name: f, azureDisk: {cachingMode: x, kind: x}}
              - {name: g, nfs: {}}
              - {name: h, csi: {driver: a, nodePublishSecretRef: {}}}
              - {name: i, quobyte: {}}
  unknown-system:
    - POST /api/v1/~/podtemplates: {metadata: *meta, template: {spec: {os: {}, containers: [*c]}}}
  windows-host-process:
    - POST /api/v1/~/podtemplates: {metadata: *meta, template: {spec: {containers: [{<<: *c, securityContext: {windowsOptions: {hostProcess: true, runAsUserName: "", gmsaCredentialSpecName: A}}}, {name: d, image: x}]}}}
  overhead-and-init-ports:
    - POST /api/v1/~/podtemplates: {metadata: *meta, template: {spec: {overhead: {x: -1}, containers: [*c], initContainers: [{name: h, image: x}, {name: i, image: x, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}], ports: [{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 1}]}]}}}
  empty-label-selector-values:
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {selector: {matchLabels: {a: "b c"}}, template: {spec: {containers: [*c]}}}}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {selector: {matchLabels: {a: b}}, template: {spec: {containers: [*c]}}}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {manualSelector: true, selector: {matchExpressions: [{key: a, operator: In}]}, template: *once}}
  generated-names:
    - POST /api/v1/~/configmaps: {metadata: {name: a, generateName: A.-}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, generation: -1, ownerReferences: [{apiVersion: v1, kind: Event, name: e, uid: u}]}}
  bound-claim:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta, spec: {<<: *claim, volumeName: v, storageClassName: ""}}
      quiet: true
    - MERGE /api/v1/~/persistentvolumeclaims/a/status: {status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}}
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {resources: {requests: {storage: 1Mi}}}}
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {volumeName: w, accessModes: [ReadWriteMany]}}
    - MERGE /api/v1/~/persistentvolumeclaims/a/status: {status: {capacity: {storage: -1}}}
    - GET /api/v1/~/persistentvolumeclaims:
      accept: table
  claim-warnings-and-sources:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: a, annotations: {volume.beta.kubernetes.io/storage-class: s}}, spec: {<<: *claim, resources: {requests: {storage: 200m}}}}
    - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: b}, spec: {<<: *claim, dataSource: {kind: PersistentVolumeClaim, name: a}, dataSourceRef: {kind: PersistentVolumeClaim, name: b}}}
  volume-node-affinity-is-fixed:
    - POST /api/v1/persistentvolumes:
        metadata: *wide
        spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}}}
    - MERGE /api/v1/persistentvolumes/$ns: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
  limit-range-orders:
    - POST /api/v1/~/limitranges: {metadata: *meta, spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 4}, default: {cpu: 1}, defaultRequest: {cpu: 5}, maxLimitRequestRatio: {cpu: 3}}, {type: Container}]}}
  scaled-job:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1}}
    - MERGE /apis/batch/v1/~/jobs/a: {spec: {completions: 3}}
    - MERGE /apis/batch/v1/~/jobs/a: {spec: {completions: 3, parallelism: 3}}
    - MERGE /apis/batch/v1/~/jobs/a: {spec: {backoffLimitPerIndex: 2, podFailurePolicy: {rules: []}, podReplacementPolicy: Failed}}
    - MERGE /apis/batch/v1/~/jobs/a/status: {status: {completedIndexes: "5", uncountedTerminatedPods: {succeeded: [a, a, ""]}}}
  finished-job:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once}}
      quiet: true
    - MERGE /apis/batch/v1/~/jobs/a/status: {status: {succeeded: 1, startTime: "2020-01-01T00:00:00Z", completionTime: "2020-01-01T03:20:00Z", conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}}
    - GET /apis/batch/v1/~/jobs?fieldSelector=status.successful=1:
      accept: table
    - MERGE /apis/batch/v1/~/jobs/a/status: {status: {conditions: null, completionTime: "2020-01-01T04:00:00Z"}}
  finished-container-stays-finished:
    - POST /api/v1/~/pods: {metadata: *meta, <<: *once}
      quiet: true
    - MERGE /api/v1/~/pods/a/status: {status: {phase: Succeeded, containerStatuses: [{name: c, state: {terminated: {exitCode: 0}}}]}}
      quiet: true
    - MERGE /api/v1/~/pods/a/status: {status: {containerStatuses: [{name: c, state: {running: {}}}], hostIP: 192.0.2.1, hostIPs: [{ip: 192.0.2.2}], podIPs: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]}}
  policy-expressions:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: {metadata: *wide, spec: {matchConstraints: {matchPolicy: x}, paramKind: {}, validations: [{expression: "", reason: x, message: " "}], variables: [{}], auditAnnotations: [{}]}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: {metadata: *wide, spec: {policyName: a, validationActions: [Deny, Warn, x], paramRef: {}, matchResources: {matchPolicy: x}}}
  service-ranges-and-addresses:
    - POST /apis/networking.k8s.io/v1/servicecidrs: {metadata: *wide, spec: {cidrs: [x]}}
    - POST /apis/networking.k8s.io/v1/ipaddresses: {metadata: *meta}
  device-requests:
    - POST /apis/resource.k8s.io/v1/~/resourceclaims: {metadata: *meta, spec: {devices: {requests: [{}, {name: a, exactly: {}}]}}}
    - POST /apis/resource.k8s.io/v1/~/resourceclaims: {metadata: *meta, spec: {}}
      quiet: true
    - MERGE /apis/resource.k8s.io/v1/~/resourceclaims/a: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
  flow-rules:
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/flowschemas: {metadata: *wide, spec: {priorityLevelConfiguration: {name: a}, rules: [{subjects: [{kind: User}, {kind: Group, group: {}}, {kind: ServiceAccount, serviceAccount: {}}], resourceRules: [{}], nonResourceRules: [{}]}]}}
    - POST /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations: {metadata: *wide, spec: {type: Limited, limited: {nominalConcurrencyShares: -1, lendablePercent: 101, limitResponse: {type: Queue}}}}
  service-warnings:
    - POST /api/v1/~/services: {metadata: {name: a, annotations: {service.kubernetes.io/topology-aware-hints: auto}}, spec: {externalName: a, ports: [{port: 1, targetPort: web}]}}
    - POST /api/v1/~/services: {metadata: {name: b}, spec: {type: ExternalName, externalName: a, externalIPs: [192.0.2.1], internalTrafficPolicy: Local}}
    - POST /api/v1/~/services: {metadata: {name: c}, spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30073}, {name: b, port: 1}]}}
  template-warnings-follow-changes:
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{<<: *c, env: [{name: a}, {name: a}]}], volumes: [{name: v, configMap: {name: m, items: [{key: a, path: a}, {key: b, path: a}, {key: c, path: a/b}]}}, {name: w, projected: {sources: [{}]}}]}}}}
      quiet: true
    - MERGE /apis/apps/v1/~/deployments/a: {metadata: {labels: {a: b}}}
      quiet: true
    - MERGE /apis/apps/v1/~/deployments/a: {spec: {replicas: 2}}
      quiet: true
  namespace-finalize:
    - POST /api/v1/namespaces: {metadata: {name: $ns-b}, spec: {finalizers: [example.test/a]}}
    - PUT /api/v1/namespaces/$ns-b/finalize: {metadata: {name: $ns-b}, spec: {finalizers: [plain]}}
    - PUT /api/v1/namespaces/$ns-b/finalize: {metadata: {name: $ns-b}, spec: {finalizers: [kubernetes]}}
