# The pieces that random requests are made of. See `Kind` in requests.rs.
shared:
  - {metadata: {labels: {tier: web}}}
  - {metadata: {labels: {tier: db, example.test/team: a}}}
  - {metadata: {annotations: {note: one}}}
  - {metadata: {finalizers: [example.test/hold]}}
  - {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: owner-uid}]}}

define:
  - &container {name: app, image: "example.test/app:1"}
  - &template {metadata: {labels: {app: a}}, spec: {containers: [*container]}}
  - &selector {matchLabels: {app: a}}
  - &image {spec: {template: {spec: {containers: [{name: app, image: "example.test/app:2"}]}}}}
  - &sidecar {spec: {template: {spec: {containers: [{name: side, image: example.test/side, args: [a, b]}]}}}}
  - &env {spec: {template: {spec: {containers: [{<<: *container, env: [{name: A, value: "1"}, {name: B, value: "2"}]}]}}}}
  - &field-env {spec: {template: {spec: {containers: [{<<: *container, env: [{name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}}
  - &port {spec: {template: {spec: {containers: [{<<: *container, ports: [{containerPort: 80, name: http}]}]}}}}
  - &udp-port {spec: {template: {spec: {containers: [{<<: *container, ports: [{containerPort: 53, protocol: UDP}]}]}}}}
  - &resources {spec: {template: {spec: {containers: [{<<: *container, resources: {limits: {cpu: "0.5", memory: 1024Mi}}}]}}}}
  - &probe {spec: {template: {spec: {containers: [{<<: *container, readinessProbe: {httpGet: {port: 80}}}]}}}}
  - &empty-dir {spec: {template: {spec: {volumes: [{name: data, emptyDir: {}}], containers: [{<<: *container, volumeMounts: [{name: data, mountPath: /data}]}]}}}}
  - &secret-volume {spec: {template: {spec: {volumes: [{name: keys, secret: {secretName: keys}}]}}}}
  - &placement {spec: {template: {spec: {nodeSelector: {disk: fast}, tolerations: [{key: k, operator: Exists}]}}}}
  - &account {spec: {template: {spec: {serviceAccountName: runner, securityContext: {runAsUser: 1000}}}}}
  - &template-directives
    - {spec: {template: {spec: {containers: [{name: side, $patch: delete}]}}}}
    - {spec: {template: {spec: {containers: [{name: app, env: [{name: A, $patch: delete}]}]}}}}
    - {spec: {template: {spec: {containers: [*container, {$patch: replace}]}}}}
    - {spec: {template: {spec: {$setElementOrder/containers: [{name: side}, {name: app}], containers: [{name: side, image: example.test/side}]}}}}
    - {spec: {template: {spec: {volumes: [{name: data, $retainKeys: [name, configMap], configMap: {name: c}}]}}}}
    - {metadata: {$deleteFromPrimitiveList/finalizers: [example.test/hold]}}
    - {metadata: {labels: {$patch: replace, only: this}}}

kinds:
  config-map:
    collection: /api/v1/~/configmaps
    base: {apiVersion: v1, kind: ConfigMap}
    changes:
      - {data: {a: "1"}}
      - {data: {a: "2", b: "2"}}
      - {data: {c.conf: "x=y\n"}}
      - {binaryData: {blob: AAEC}}
      - {immutable: false}
      - {immutable: true}
      - {unknown: field}
    directives:
      - {data: {$patch: replace, z: "9"}}
      - {data: {$patch: delete}}

  secret:
    collection: /api/v1/~/secrets
    base: {apiVersion: v1, kind: Secret}
    changes:
      - {data: {a: MQ==}}
      - {data: {a: Mg==, b: Mg==}}
      - {stringData: {a: three}}
      - {stringData: {username: someone}}
      - {type: Opaque}
      - {type: kubernetes.io/basic-auth, stringData: {password: made-up}}
      - {immutable: true}

  service-account:
    collection: /api/v1/~/serviceaccounts
    base: {apiVersion: v1, kind: ServiceAccount}
    changes:
      - {secrets: [{name: one}]}
      - {secrets: [{name: two, namespace: other}]}
      - {imagePullSecrets: [{name: pull}]}
      - {automountServiceAccountToken: false}
    directives:
      - {secrets: [{name: one, $patch: delete}]}

  service:
    collection: /api/v1/~/services
    base: {apiVersion: v1, kind: Service, spec: {ports: [{name: http, port: 80}]}}
    changes:
      - {spec: {ports: [{name: http, port: 80, targetPort: web}]}}
      - {spec: {ports: [{name: dns, port: 53, protocol: UDP}]}}
      - {spec: {selector: {app: a}}}
      - {spec: {selector: {role: b}}}
      - {spec: {type: NodePort}}
      - {spec: {type: ClusterIP}}
      - {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}
      - {spec: {type: ExternalName, externalName: db.example.test}}
      - {spec: {clusterIP: None}}
      - {spec: {sessionAffinity: ClientIP}}
      - {spec: {publishNotReadyAddresses: true, internalTrafficPolicy: Local}}
    statuses:
      - {loadBalancer: {ingress: [{hostname: lb.example.test}]}}
      - {conditions: [{type: Ready, status: "True", reason: Set, message: set, lastTransitionTime: "2020-01-01T00:00:00Z"}]}
    directives:
      - {spec: {ports: [{port: 53, $patch: delete}]}}

  pod:
    collection: /api/v1/~/pods
    base: {apiVersion: v1, kind: Pod, spec: {automountServiceAccountToken: false, containers: [*container]}}
    changes:
      - {spec: {containers: [{name: app, image: "example.test/app:2"}]}}
      - {spec: {activeDeadlineSeconds: 60}}
      - {spec: {activeDeadlineSeconds: 30}}
      - {spec: {terminationGracePeriodSeconds: 30}}
      - {spec: {restartPolicy: Always}}
      - {metadata: {annotations: {note: two}}}
    statuses:
      - {phase: Running}
      - {conditions: [{type: example.test/Gate, status: "True"}]}
      - {message: held, reason: Held}

  volume-claim:
    collection: /api/v1/~/persistentvolumeclaims
    base: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    changes:
      - {spec: {resources: {requests: {storage: 1024Mi}}}}
      - {spec: {volumeName: disk}}
      - {spec: {volumeMode: Filesystem}}
      - {spec: {storageClassName: fast}}
    statuses:
      - {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
      - {conditions: [{type: Resizing, status: "True"}]}

  deployment:
    collection: /apis/apps/v1/~/deployments
    base: {apiVersion: apps/v1, kind: Deployment, spec: {selector: *selector, template: *template}}
    changes: [*image, *sidecar, *env, *field-env, *port, *udp-port, *resources, *probe, *empty-dir, *secret-volume, *placement, *account,
      {spec: {replicas: 3}}, {spec: {replicas: 0}}, {spec: {paused: true}}, {spec: {strategy: {type: Recreate}}},
      {spec: {strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 10%}}}}, {spec: {minReadySeconds: 5}}]
    statuses:
      - {replicas: 2, readyReplicas: 1}
      - {observedGeneration: 1, conditions: [{type: Available, status: "False"}]}
    directives: *template-directives

  stateful-set:
    collection: /apis/apps/v1/~/statefulsets
    base: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: *selector, template: *template}}
    changes: [*image, *sidecar, *env, *port, *resources, *empty-dir, *placement,
      {spec: {replicas: 2}}, {spec: {serviceName: db}}, {spec: {updateStrategy: {rollingUpdate: {partition: 1}}}},
      {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}, {spec: {ordinals: {start: 1}}},
      {spec: {volumeClaimTemplates: [{metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}]
    statuses:
      - {replicas: 2, currentRevision: r}
    directives: *template-directives

  daemon-set:
    collection: /apis/apps/v1/~/daemonsets
    base: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: *selector, template: *template}}
    changes: [*image, *sidecar, *field-env, *udp-port, *probe, *secret-volume, *placement, *account,
      {spec: {updateStrategy: {type: OnDelete}}}, {spec: {template: {spec: {hostNetwork: true}}}}, {spec: {revisionHistoryLimit: 2}}]
    statuses:
      - {numberReady: 1, desiredNumberScheduled: 2}
    directives: *template-directives

  job:
    collection: /apis/batch/v1/~/jobs
    base: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [*container]}}}}
    changes:
      - {spec: {parallelism: 2}}
      - {spec: {backoffLimit: 1}}
      - {spec: {suspend: true}}
      - {spec: {activeDeadlineSeconds: 60}}
      - {spec: {ttlSecondsAfterFinished: 10}}
      - {spec: {completions: 3}}
      - {spec: {podReplacementPolicy: Failed}}
    statuses:
      - {active: 1, ready: 0}
      - {failed: 1}

  cron-job:
    collection: /apis/batch/v1/~/cronjobs
    base: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [*container]}}}}}}
    changes:
      - {spec: {schedule: "*/5 * * * *"}}
      - {spec: {concurrencyPolicy: Forbid, startingDeadlineSeconds: 30}}
      - {spec: {suspend: true, failedJobsHistoryLimit: 0}}
      - {spec: {jobTemplate: *env}}
      - {spec: {jobTemplate: *sidecar}}
      - {spec: {jobTemplate: {spec: {backoffLimit: 2}}}}
    statuses:
      - {lastScheduleTime: "2020-01-01T00:00:00Z"}

  role:
    collection: /apis/rbac.authorization.k8s.io/v1/~/roles
    base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
    changes:
      - {rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]}
      - {rules: [{apiGroups: [apps], resources: [deployments], resourceNames: [a], verbs: ["*"]}]}

  role-binding:
    collection: /apis/rbac.authorization.k8s.io/v1/~/rolebindings
    base: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: reader}}
    changes:
      - {subjects: [{kind: ServiceAccount, name: runner}]}
      - {subjects: [{kind: User, name: someone}]}
      - {subjects: [{kind: Group, name: team, apiGroup: rbac.authorization.k8s.io}]}
      - {roleRef: {kind: Role, name: reader, apiGroup: rbac.authorization.k8s.io}}

  ingress:
    collection: /apis/networking.k8s.io/v1/~/ingresses
    base: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
    changes:
      - {spec: {ingressClassName: public}}
      - {spec: {tls: [{hosts: [a.example.test], secretName: keys}]}}
      - {spec: {rules: [{host: a.example.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}}]}}
      - {spec: {rules: [{host: "*.example.test"}]}}
    statuses:
      - {loadBalancer: {ingress: [{hostname: lb.example.test}]}}

  network-policy:
    collection: /apis/networking.k8s.io/v1/~/networkpolicies
    base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
    changes:
      - {spec: {podSelector: *selector}}
      - {spec: {podSelector: {matchExpressions: [{key: tier, operator: In, values: [web]}]}}}
      - {spec: {ingress: [{ports: [{port: 80}], from: [{namespaceSelector: {}}]}]}}
      - {spec: {egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}}
      - {spec: {policyTypes: [Egress]}}

  custom:
    collection: /apis/$ns.example.test/v1/~/widgets
    base: {apiVersion: $ns.example.test/v1, kind: Widget, spec: {size: 1}}
    changes:
      - {spec: {size: 2}}
      - {spec: {colour: red}}
      - {spec: {tags: [a, b]}}
      - {spec: {tags: [c]}}
      - {spec: {parts: [{name: lid, count: 2}]}}
      - {spec: {parts: [{name: box}]}}
      - {spec: {steps: [one, two]}}
      - {spec: {limits: {a: "1"}}}
      - {spec: {limits: {b: "2"}}}
      - {spec: {free: {any: {thing: [1, 2]}}}}
      - {spec: {unknown: field}}
    statuses:
      - {phase: Ready}
    before:
      - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions:
          metadata: {name: widgets.$ns.example.test}
          spec:
            group: $ns.example.test
            scope: Namespaced
            names: {plural: widgets, kind: Widget}
            versions:
              - name: v1
                served: true
                storage: true
                subresources: {status: {}}
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      status: {type: object, properties: {phase: {type: string}}}
                      spec:
                        type: object
                        required: [size]
                        properties:
                          size: {type: integer, minimum: 1}
                          colour: {type: string, enum: [red, blue], default: blue}
                          tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                          steps: {type: array, items: {type: string}}
                          limits: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                          free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                          parts:
                            type: array
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys: [name]
                            items: {type: object, required: [name], properties: {name: {type: string}, count: {type: integer, default: 1}}}
        quiet: true
      - GET /apis/$ns.example.test/v1/~/widgets:
        until: 200
