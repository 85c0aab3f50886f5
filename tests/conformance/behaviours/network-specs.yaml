define:
  - &meta {name: s}
  - &ports [{port: 80}]
  - &plain
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports}}
      quiet: true
  - &balanced
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: *ports}}
  - &backend {service: {name: s, port: {number: 80}}}
behaviours:
  service-defaults:
    - POST /api/v1/~/services: {metadata: *meta, spec: {selector: {a: b}, sessionAffinity: ClientIP, ports: *ports}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
    - GET /api/v1/~/services?fieldSelector=spec.type=ClusterIP:
      accept: table
  service-without-ports:
    - POST /api/v1/~/services: {metadata: {name: 1a}}
  headless-services:
    - POST /api/v1/~/services: {metadata: *meta, spec: {clusterIP: None}}
    - POST /api/v1/~/services: {metadata: {name: t}, spec: {clusterIP: None, selector: {a: b}, sessionAffinity: ClientIP, externalIPs: [192.0.2.1], loadBalancerIP: 192.0.2.1}}
    - POST /api/v1/~/services: {metadata: {name: u}, spec: {clusterIP: None, type: NodePort, ports: *ports}}
    - POST /api/v1/~/services: {metadata: {name: u}, spec: {clusterIP: None, type: LoadBalancer, ports: *ports}}
    - MERGE /api/v1/~/services/s: {spec: {clusterIP: 10.96.0.77}}
  external-name:
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: ExternalName}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: ExternalName, externalName: A_b, clusterIP: 10.96.0.70, ipFamilies: [IPv4]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: ExternalName, externalName: example.test.}}
    - GET /api/v1/~/services:
      accept: table
    - MERGE /api/v1/~/services/s: {spec: {type: ClusterIP, ports: *ports}}
  service-ports:
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: [{}, {name: A, port: 70000, protocol: x, targetPort: A_b, appProtocol: "a b"}, {name: a, port: 1, nodePort: 30001}, {name: a, port: 1}]}}
  service-settings:
    - POST /api/v1/~/services:
        metadata: *meta
        spec: {ports: *ports, selector: {a: "b c"}, sessionAffinity: x, internalTrafficPolicy: x, trafficDistribution: x, loadBalancerClass: a, allocateLoadBalancerNodePorts: true, loadBalancerSourceRanges: [x], healthCheckNodePort: 30000, externalTrafficPolicy: Local}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, type: x, sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 0}}}}
  external-addresses:
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, externalIPs: [x, 0.0.0.0, 127.0.0.1], externalTrafficPolicy: x}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, externalIPs: [192.0.2.01]}}
  chosen-cluster-ip:
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIP: 10.96.0.71}}
    - POST /api/v1/~/services: {metadata: {name: t}, spec: {ports: *ports, clusterIP: 10.96.0.71}}
    - POST /api/v1/~/services?dryRun=All: {metadata: {name: t}, spec: {ports: *ports, clusterIP: 10.96.0.71}}
    - DELETE /api/v1/~/services/s:
      quiet: true
    - POST /api/v1/~/services: {metadata: {name: t}, spec: {ports: *ports, clusterIP: 10.96.0.71}}
  bad-cluster-ips:
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIP: 192.0.2.1}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIP: x}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIPs: [10.96.0.72]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIP: 10.96.0.72, clusterIPs: [10.96.0.73, 10.96.0.74]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, clusterIP: "fd00::1"}}
  ip-families:
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, ipFamilyPolicy: RequireDualStack}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, ipFamilies: [IPv6]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, ipFamilies: [IPv4, IPv6]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, ipFamilies: [x, x], ipFamilyPolicy: x}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {ports: *ports, ipFamilyPolicy: PreferDualStack}}
  cluster-ip-is-kept:
    - *plain
    - PUT /api/v1/~/services/s: {metadata: *meta, spec: {ports: [{port: 81}]}}
    - MERGE /api/v1/~/services/s: {spec: {clusterIP: 10.96.0.75}}
    - MERGE /api/v1/~/services/s: {spec: {clusterIP: None}}
    - MERGE /api/v1/~/services/s: {metadata: {labels: {a: "b c"}}}
  chosen-node-port:
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: NodePort, ports: [{name: a, port: 80, nodePort: 30071}, {name: b, port: 81, nodePort: 30071}]}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 80, protocol: UDP, nodePort: 30071}]}}
    - POST /api/v1/~/services: {metadata: {name: t}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30071}]}}
    - PUT /api/v1/~/services/s: {metadata: *meta, spec: {type: NodePort, ports: [{name: a, port: 82}]}}
  dry-run-allocations:
    - POST /api/v1/~/services?dryRun=All: {metadata: *meta, spec: {type: NodePort, ports: *ports}}
    - POST /api/v1/~/services?dryRun=All: {metadata: *meta, spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}}
  load-balancer-becomes-cluster-ip:
    - *balanced
    - MERGE /api/v1/~/services/s/status: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {hostname: example.test}]}}}
    - GET /api/v1/~/services:
      accept: table
    - MERGE /api/v1/~/services/s: {spec: {type: ClusterIP}}
  load-balancer-becomes-external-name:
    - *balanced
    - MERGE /api/v1/~/services/s: {spec: {healthCheckNodePort: 30072, loadBalancerClass: a}}
    - MERGE /api/v1/~/services/s: {spec: {type: ExternalName, externalName: example.test}}
  load-balancer-without-node-ports:
    - POST /api/v1/~/services: {metadata: *meta, spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: *ports, loadBalancerSourceRanges: [192.0.2.1/24]}}
    - MERGE /api/v1/~/services/s/status: {status: {loadBalancer: {ingress: [{ip: x}, {hostname: 192.0.2.1, ipMode: VIP}]}}}
  only-load-balancers-have-ingress:
    - *plain
    - MERGE /api/v1/~/services/s/status: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
    - MERGE /api/v1/~/services/s: {spec: {type: NodePort}}
  endpoints:
    - POST /api/v1/~/endpoints: {metadata: *meta, subsets: [{}, {addresses: [{ip: x, hostname: A}, {ip: 127.0.0.1}], ports: [{}, {name: A, port: 1, protocol: x}]}]}
    - POST /api/v1/~/endpoints: {metadata: *meta, subsets: [{addresses: [{ip: 192.0.2.2}, {ip: 192.0.2.1}], ports: [{name: b, port: 2}, {name: a, port: 1}]}]}
    - GET /api/v1/~/endpoints:
      accept: table
  endpoint-slices:
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: *meta}
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: *meta, addressType: IPv4, endpoints: [{}, {addresses: [x, "fd00::1"], hostname: A}], ports: [{}, {protocol: x}]}
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: *meta, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}], ports: [{port: 80}]}
    - MERGE /apis/discovery.k8s.io/v1/~/endpointslices/s: {metadata: {labels: {a: b}}}
    - MERGE /apis/discovery.k8s.io/v1/~/endpointslices/s: {addressType: FQDN, endpoints: [{addresses: [a]}]}
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: {name: t}, addressType: FQDN}
    - GET /apis/discovery.k8s.io/v1/~/endpointslices:
      accept: table
  ingress-rules:
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta}
    - POST /apis/networking.k8s.io/v1/~/ingresses:
        metadata: {name: s, annotations: {kubernetes.io/ingress.class: a}}
        spec:
          ingressClassName: B
          tls: [{hosts: [A, "a.*"], secretName: A}]
          rules:
            - {host: 192.0.2.1, http: {}}
            - {host: "*", http: {paths: [{backend: *backend}, {pathType: Prefix, path: a//b/.., backend: *backend}, {pathType: x, backend: *backend}]}}
  ingress-backends:
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta, spec: {defaultBackend: {}}}
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta, spec: {defaultBackend: {service: {}}}}
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta, spec: {defaultBackend: {service: {name: A, port: {name: a, number: 1}}}}}
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta, spec: {defaultBackend: {resource: {}}}}
  ingress-table:
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: {name: s, annotations: {kubernetes.io/ingress.class: a}}, spec: {tls: [{}], rules: [{host: a}, {host: b}, {host: c}, {host: d}]}}
    - GET /apis/networking.k8s.io/v1/~/ingresses:
      accept: table
  ingress-class:
    - POST /apis/networking.k8s.io/v1/ingressclasses: {metadata: {name: $ns}, spec: {controller: a, parameters: {namespace: a}}}
    - POST /apis/networking.k8s.io/v1/ingressclasses: {metadata: {name: $ns}, spec: {controller: example.test/a, parameters: {apiGroup: g, kind: K, name: a}}}
    - MERGE /apis/networking.k8s.io/v1/ingressclasses/$ns: {spec: {controller: example.test/b}}
    - GET /apis/networking.k8s.io/v1/ingressclasses/$ns:
      accept: table
  network-policy-defaults:
    - POST /apis/networking.k8s.io/v1/~/networkpolicies: {metadata: *meta, spec: {egress: [{ports: [{port: 53}], to: [{ipBlock: {cidr: 192.0.2.1/24}}]}]}}
    - GET /apis/networking.k8s.io/v1/~/networkpolicies:
      accept: table
  network-policy-rules:
    - POST /apis/networking.k8s.io/v1/~/networkpolicies:
        metadata: *meta
        spec:
          policyTypes: [x]
          ingress:
            - ports: [{protocol: x, port: 0}, {port: 5, endPort: 4}, {port: a, endPort: 4}, {endPort: 4}]
              from: [{}, {ipBlock: {}}, {ipBlock: {cidr: x}, podSelector: {}}, {ipBlock: {cidr: 192.0.2.0/24, except: [10.0.0.0/8, x]}}]
