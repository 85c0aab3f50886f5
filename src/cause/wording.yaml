# What Kubernetes and its clients say, and the cause that each wording shows. docs/import.md explains the keys.
# The first rule that fits a message wins, so an outer error stands before those that it can quote: a webhook's failure
# holds `connection refused`, and its denial can hold anything. The engine reads only the rules that have a `class`.

sets:
  api: |
    :6443 | :16443 | port=6443 | port 6443 | 10.96.0.1: | 10.43.0.1: | 10.100.0.1: | 10.0.0.1:443 | 172.20.0.1:443
    172.30.0.1:443 | /api?timeout | /apis?timeout | /apis/ | /apis" | /api": | /api/v1?timeout | /openapi/v
    /version" | /version?timeout | /version: | /version (caused | /k8s/clusters/ | /readyz
    /api/v1/namespaces | /api/v1/nodes | /api/v1/pods | /api/v1/secrets | /api/v1/services | /api/v1/configmaps
    /api/v1/endpoints | /api/v1/events | /api/v1/persistentvolume | /api/v1/serviceaccounts | /api/v1/watch
    unable to connect to the server | the connection to the server | kubernetes cluster unreachable
    kubernetes cluster is unreachable | server api group list | failed to get server groups | kubernetes api
    api server | kubernetes.default | eks.amazonaws.com | azmk8s.io | k8s.ondigitalocean.com | linodelke.net
    reflector.go | failed to watch | failed to list *v | io.fabric8 | io.kubernetes.client | kubernetes.client
    error when reading response body | failed to list: | failed to query with labels | create: failed to create
    kubernetesclientexception | k8s.autorest | apiserver
    kube_client | kube_runtime | kube:: | hypererror | serviceerror | error from server
  kubernetes: |
    kubectl | kubernetes | k8s | helm | kubeconfig | kubelet | namespace | cluster | flux | argocd | kapp | pod/ | pods
  pods: |
    kubectl logs | kubectl describe | kubectl get po | crashloopbackoff | kubelet | restart count | exit code: 127
    exitcode": 127 | init:error | pod/ | the pod | entrypoint | container
  refused: |
    connection refused | was refused | actively refused | econnrefused | connectionrefused | couldn't connect to server
  reset: |
    connection reset | econnreset | forcibly closed by the remote host | ": eof | server: eof | unexpected eof | broken pipe
    tls handshake eof | socket hang up | connection aborted | remote end closed connection | remotedisconnected | incompletemessage
    connection closed before message completed | use of closed network connection | unexpected end of stream
    server closed idle connection | stream error: stream id | connection was aborted | 443: eof | ?timeout=32s: eof
  timed-out: |
    i/o timeout | connection timed out | operation timed out | connect timed out | etimedout | connecttimeouterror
    did not properly respond after a period of time | while waiting for connection | client.timeout exceeded
  unresolved: |
    no such host | could not resolve host | temporary failure in name resolution | name or service not known
    server misbehaving | enotfound | unknownhostexception | failed to lookup address | nodename nor servname
    unable to resolve host | eai_again
  overloaded: |
    bad gateway | service unavailable | service temporarily unavailable | gateway timeout | gateway time-out
    500 internal server error | returned error: 50 | (503) | (502) | code: 502 | code: 503 | code: 504 | code 502 | code 503
    code 504 | status: 502 | status: 503 | status: 504 | error 503 | error 502 | ^http 50 | : 503 | no healthy upstream
  no-route: no route to host | network is unreachable | host is down | ehostunreach
  outside: |
    unable to access "http | ssh: connect to host | ssh: could not resolve | unable to clone | failed to clone
    failed to checkout | git clone | git fetch | git push | .git/info/refs | unable to list remote | failed to list refs
    chart repository | index.yaml | failed to fetch http | failed to download "| .tgz | .tar.gz | .zip | /releases/download
    curl: ( | wget: | github.com | githubusercontent.com | github.io | gitlab | registry.terraform.io | opentofu.org
    hashicorp.com | failed to install provider | provider registry | s3.amazonaws | s3: | .s3. | minio | bucket
    storage.googleapis | blob.core.windows | send request failed | could not connect to the endpoint url | cloudflare
    route53 | :8200 | /v1/sys/ | /v1/auth/ | /api/v1/session | /api/v1/applications | argo cd server | argocd-server
    repo-server | :8081 | letsencrypt.org | error downloading | download failed
  plugins: |
    gke-gcloud-auth-plugin | aws-iam-authenticator | heptio-authenticator | kubelogin | oidc-login | oidc_login
  tools: ^terraform | ^tofu | terragrunt | ^helm | kustomize | git clone | git push | git fetch | k3d | eksctl | ansible-playbook
  watch: watch | informer | reflector
  waited: |
    timed out waiting | timeout occurred | health check failed after | retries exhausted | context deadline exceeded | progress deadline | progressdeadlineexceeded | timeout waiting for
    client rate limiter wait returned an error | not created within | timeout while waiting for | timed out to be ready
    timed out after | not ready. status: | deployment not ready | deadlineexceeded
  built-in: |
    version "extensions/ | version "apps/ | version "batch/ | version "policy/ | version "autoscaling/
    version "networking.k8s.io/ | version "rbac.authorization.k8s.io/ | version "apiextensions.k8s.io/
    version "admissionregistration.k8s.io/ | version "apiregistration.k8s.io/ | version "storage.k8s.io/
    version "scheduling.k8s.io/ | version "certificates.k8s.io/ | version "coordination.k8s.io/
    version "discovery.k8s.io/ | version "events.k8s.io/ | version "node.k8s.io/
    version "flowcontrol.apiserver.k8s.io/ | version "authentication.k8s.io/ | version "authorization.k8s.io/
  removed: |
    extensions/v1beta1 | apps/v1beta | batch/v1beta1 | policy/v1beta1 | autoscaling/v2beta | podsecuritypolic
    "networking.k8s.io/v1beta1 | [networking.k8s.io/v1beta1 | /apis/networking.k8s.io/v1beta1 | v1beta1.ingress
    rbac.authorization.k8s.io/v1beta1 | apiextensions.k8s.io/v1beta1 | admissionregistration.k8s.io/v1beta1
    apiregistration.k8s.io/v1beta1 | v1beta1.cronjob | v1beta1.poddisruptionbudget | v2beta1.horizontal
    v2beta2.horizontal | v1beta1.customresourcedefinition | ingresses.extensions | deployments.extensions
  unknown-kind: |
    no matches for kind | no matches for / | failed to find exact match for | could not find requested resource
    failed to determine if the following gvk is namespaced | isn't valid for cluster | no matches found for {
    cannot select exact gv from rest mapper | api did not recognize groupversionkind | expected to find type
    the kubernetes api could not find | no crd found for | resource mapping not found
  ask-pods: |
    kubectl get pods --all-namespaces --output wide
    kubectl get events --all-namespaces --field-selector type=Warning
    kubectl describe pod POD --namespace NAMESPACE
    kubectl logs POD --namespace NAMESPACE --all-containers --previous
  ask-connection: |
    kubectl config view --minify
    kubectl get --raw /readyz?verbose -v=6

roots-first: [
  kubeconfig-missing, exec-missing, exec-old-version, exec-hangs, exec-fails, clock-skew, tls-wrong-name,
  node-not-ready, quota-exceeded, pod-security, service-account-delayed, volume-pending, unschedulable,
  wrong-architecture, image-pull-fails, command-not-found, out-of-memory, request-too-large, etcd-leader-changed,
  etcd-timeout, admission-denied, webhook-unavailable, apiservice-unavailable, namespace-terminating, api-removed,
  crd-not-established, port-forward-drops, vault-sealed, throttled, token-expires, rbac-delayed, reply-lost,
  apiserver-restart, goaway, tls-handshake-timeout, watch-expired, watch-silent, watch-closed, connection-refused,
  connection-timeout, connection-reset, latency, server-error, stale-read, leftover, conflict, service-unavailable,
  object-missing, invalid-object, container-exit, never-ready, subject-killed, tool-fails,
]

leads-to:
  apiserver-restart: [throttled, rbac-delayed, crd-not-established, reply-lost]
  leftover: [unschedulable]
  container-exit: [webhook-unavailable, apiservice-unavailable, port-forward-drops]

rules:
# Admission.
- cause: pod-security
  says: pod-security-webhook … denied the request
- cause: leftover
  says: admission webhook … denied the request … is already defined in ingress | is immutable
- cause: admission-denied
  class: lasting
  says: |
    admission webhook … denied the request
    validatingadmissionpolicy … denied request
- cause: admission-denied
  says: 'denied the request: | was blocked due to the following policies | gke warden rejected the request'
- says: failed calling webhook, failing open
- cause: webhook-unavailable
  class: passing
  says: |
    failed calling webhook | failed calling admission webhook
    conversion webhook for … failed
- cause: webhook-unavailable
  says: failed to call webhook | failed calling mutating webhook | the cert-manager webhook ca bundle is not injected

# Credentials. Nothing is sent, whatever the wrapper says about reaching the cluster.
- {cause: exec-hangs, says: plugin returned version client.authentication.k8s.io/__internal … client.timeout exceeded}
- {cause: exec-fails, says: plugin returned version client.authentication.k8s.io/__internal}
- cause: exec-old-version
  says: |
    invalid apiversion "client.authentication.k8s.io | exec plugin is configured to use api version
    no kind "execcredential" is registered for version | exec: plugin api version
    client.authentication.k8s.io/v1alpha1 … is not supported | unsupported | unrecognized
- cause: exec-missing
  says: |
    exec: executable … not found
    client-go credential plugin that is not installed | gke-gcloud-auth-plugin, which is needed for continued use
    getting credentials | auth exec | authexec | error executing access token command … executable file not found | no such file or directory | cannot find the file | cannot find the path | program not found | kind: notfound
    $plugins … executable file not found | no such file or directory | enoent | command not found | is not installed
    unknown command "oidc-login" for "kubectl" | exec: [errno 2] no such file
    ^spawn | ^spawnsync … ^aws | ^gcloud | ^doctl | ^az | ^oci … enoent
  unless: failed with exit code
- {cause: exec-missing, weak: true, says: cannot read properties of null, beside: execauth.getcredential}
- cause: exec-hangs
  says: |
    getting credentials | credential plugin | exec plugin … timed out | did not finish | deadline exceeded | signal: killed | exit code -1
- cause: exec-hangs
  weak: true
  says: |
    to sign in, use a web browser to open the page … enter the code
    please visit the following url in your browser
  not-beside: failed with exit code
- cause: exec-fails
  says: |
    getting credentials: exec | getting credentials: decoding stdout | exec: process returned
    exec: executable … failed with exit code
    auth exec command … failed
    authexecrun | failed to parse auth exec output | error executing access token command
    exec plugin didn't return | exec plugin cannot support interactive mode
- symptom: the client has dropped the auth provider that the kubeconfig names
  says: auth plugin has been removed | no auth provider found for name
  ask: $ask-connection
- cause: kubeconfig-missing
  says: |
    http://localhost:8080/ | http://localhost/ | http://127.0.0.1:8080/ | http://127.0.0.1/ | host="localhost", port=80)
    the server localhost:8080 was refused | dial tcp [::1]:8080 | dial tcp 127.0.0.1:8080 | econnrefused 127.0.0.1:8080
  and: |
    $api
    $refused | dial tcp
- cause: kubeconfig-missing
  says: |
    no configuration has been provided | current-context is not set | current-context must exist
    "config_path" refers to an invalid path | invalid kube-config file. no configuration found
    missing or incomplete configuration info | cannot create rest client: no client config
    ^stat | ^open | ^read | ^load | createfile … kubeconfig | .kube/config | .kubeconfig | k3s.yaml | admin.conf | rke2.yaml … no such file or directory | cannot find the file | cannot find the path
    no such file or directory | enoent … .kube/config | /kubeconfig | .kubeconfig
    kubeconfig file | kube config file | kube-config file … does not exist | not found | could not be found
    unable to locate k8s cluster configuration | no kubeconfig found | kubeconfig not found | could not find kubeconfig
    could not locate a kubeconfig | failed to infer config | there is no kubeconfig at
- cause: kubeconfig-missing
  weak: true
  says: |
    unable to load in-cluster configuration | service host/port is not set
    config not found: … config
- cause: kubeconfig-invalid
  says: |
    error loading config file | context was not found for specified context | cluster has no server defined
    context " … " does not exist

# Sizes and immutable fields come as kinds of "is invalid".
- symptom: a gRPC message between two programs was too large
  says: larger than max
  unless: vs. 2097152 | etcd | failed to create | error from server
- cause: request-too-large
  class: lasting
  says: |
    request is too large | request entity too large | larger than max
    too long: … 262144 bytes | 1048576 bytes
- cause: request-too-large
  says: |
    too long: … 262144 characters | 1048576 characters
    responded with the status code 413 | requestentitytoolarge
    annotations size … is larger than limit
- cause: leftover
  class: lasting
  says: |
    field is immutable | is immutable after creation | may not change once set | cannot change roleref
    updates to statefulset spec for fields other than | pod updates may not change fields
    forbidden: updates to … are forbidden
- cause: invalid-object
  class: lasting
  says: |
    " is invalid: | failed to create typed patch object | failed to convert new object | strict decoding error
    cannot be handled as a

# Images. A registry's 429 is not the API server's.
- symptom: an image could not be built or pulled outside the cluster
  says: 'failed to solve | docker: error response from daemon | error imagepull]'
- cause: image-pull-fails
  class: passing
  only-answers: true
  says: toomanyrequests | too many requests | i/o timeout | handshake timeout | connection reset | service unavailable
  and: |
    pull
    image
- {cause: image-pull-fails, class: passing, says: pull qps exceeded}
- {cause: wrong-architecture, class: lasting, says: no match for platform in manifest}
- cause: wrong-architecture
  says: no matching manifest for | no image found in manifest list for architecture | no image found in image index for arch
- {cause: image-pull-fails, class: doubtful, only-answers: true, says: failed to pull}
- {cause: image-pull-fails, class: doubtful, says: back-off pulling image}
- cause: image-pull-fails
  says: |
    failed to pull image | failed to pull and unpack image | imagepullbackoff | errimagepull | errimageneverpull
    invalidimagename | trying and failing to pull image | image can't be pulled | failed to get sandbox image

# Containers.
- cause: never-ready
  says: readiness probe failed | readiness probe errored | startup probe failed | startup probe errored
  not-beside: containersready true | back-off restarting
# A container that keeps exiting fails its probes too, unless it is a probe that has it killed.
- cause: never-ready
  weak: true
  says: readiness probe failed | startup probe failed
  beside: liveness probe failed | startup probe failed
  not-beside: containersready true
- symptom: a probe failed, but the container has since recovered or exited
  says: readiness probe failed | readiness probe errored
  ask: $ask-pods
- symptom: a liveness probe fails
  says: liveness probe failed | liveness probe errored | failed liveness probe
  ask: $ask-pods
- symptom: a command could not be run inside a container that is itself running
  says: oci runtime exec failed | error executing command in container
- symptom: a program on the user's own machine is built for another CPU
  says: 'fork/exec | zsh: | cannot execute binary file | oserror … exec format error'
  unless: container | entrypoint
- {cause: wrong-architecture, class: lasting, says: exec format error}
- {cause: command-not-found, class: lasting, only-answers: true, says: "executable file not found\nexec … no such file or directory"}
- cause: command-not-found
  says: |
    starting container process | unable to start container process | oci runtime create failed | container create failed … exec: | executable file … executable file not found | no such file or directory | not found in $path
    exec user process caused … no such file or directory
    [fatal tini … no such file or directory
- cause: command-not-found
  says: '^exec / | ^exec ./ … : no such file or directory'
  unless: fork/exec
- cause: container-exit
  says: cpu does not support x86-64-v | requires a cpu with avx support | cpu isa level is lower than required
- cause: command-not-found
  says: |
    ^sh: | ^bash: | ^ash: … : not found | : command not found
    exit code: 127 | exitcode": 127
  unless: error from server
  beside: $pods
  not-beside: error while loading shared libraries | cpu does not support
- cause: tool-missing
  says: |
    executable file not found in | : command not found | is not recognized as an internal or external command
    ^sh: … : not found
- cause: out-of-memory
  says: oomkilled | oom-killed | memory cgroup out of memory | oom-kill:constraint=constraint_memcg | oomkilling
  unless: 'oomkilled": false | oomkilled: false | oomkilled=false'
- {cause: out-of-memory, weak: true, says: 'out of memory: kill', beside: $pods}
- cause: container-exit
  says: 'illegal instruction | signal sigill | sigill: | sigill (0x4) | exit code 132 | exited with code 132'
- cause: container-exit
  says: "exit code: | exitcode\": | terminated with exit code | exited with code | failed with exit code"
  unless: "code: 0 | code\": 0 | code 0 | command terminated"
  beside: "reason: error | reason\": \"error | state: terminated | terminated: | crashloopbackoff | back-off restarting | container \""
- cause: container-exit
  says: segmentation fault | aborted (core dumped) | bus error (core dumped)
  beside: $pods

# The many meanings of 403.
- {cause: namespace-terminating, class: passing, says: because it is being terminated}
- cause: namespace-terminating
  says: |
    object is being deleted: namespaces " | the system is ensuring all content is removed from this namespace
    namespacecontentremaining | namespacefinalizersremaining | some content in the namespace has finalizers remaining
    detected changes to resource … which is currently being deleted
    namespace … is being terminated
    phase: terminating | "phase": "terminating"
- {cause: namespace-terminating, weak: true, says: ^terminating, unless: /, beside: name status age}
- {cause: crd-not-established, class: passing, says: custom resource definition is terminating}
- cause: object-missing
  says: error looking up service account
  unless: 'serviceaccount "default" | /default:'
- {cause: service-account-delayed, class: doubtful, says: error looking up service account}
- cause: service-account-delayed
  says: |
    no api token found for service account | serviceaccounts "default" not found | serviceaccount "default" not found
    service account … /default was not found, retry after
- {cause: pod-security, class: lasting, says: violates podsecurity}
- cause: pod-security
  says: |
    unable to validate against any pod security policy | unable to validate against any security context constraint
    podsecuritypolicy: unable to admit pod | no providers available to validate pod request
- {cause: pod-security, weak: true, says: would violate podsecurity}
- {cause: quota-exceeded, class: passing, says: status unknown for quota}
- {cause: quota-exceeded, class: doubtful, says: "exceeded quota: | insufficient quota to match these scopes"}
- {cause: quota-exceeded, class: lasting, says: failed quota … must specify}
- {cause: apiserver-restart, class: passing, says: not yet ready to handle request}
- {cause: object-missing, class: doubtful, says: no priorityclass with name}
- {cause: rbac-delayed, class: doubtful, says: attempting to grant rbac permissions not currently held}
- symptom: the request carried no credential, so it was anonymous
  says: user "system:anonymous" cannot
  ask: $ask-connection
- cause: rbac-delayed
  class: doubtful
  says: user " … " cannot
  and: forbidden
- cause: rbac-delayed
  says: |
    " cannot get | " cannot list | " cannot watch | " cannot create | " cannot patch | " cannot update | " cannot delete … in api group | at the cluster scope | in the namespace
    attempt to grant extra privileges | configured service account doesn't have access

# The API server and what is behind it.
- {cause: etcd-leader-changed, class: passing, says: "etcdserver: leader changed | etcdserver: no leader"}
- {cause: etcd-leader-changed, says: etcd member … has no leader}
- {cause: etcd-timeout, class: passing, says: "etcdserver: request timed out"}
- {cause: apiserver-restart, class: passing, says: before all known http paths have been installed | apiserver is shutting down}
- {cause: apiserver-restart, says: "apiserver not ready | [-]shutdown failed"}
- {cause: throttled, class: passing, says: storage is (re)initializing}
- {cause: watch-expired, class: passing, says: too old resource version}
- cause: watch-expired
  says: |
    the resourceversion for the provided watch is too old | required revision has been compacted | (410) reason: gone
    resource version too old | (410) reason: expired | runtime.object is *v1.status, not | watch event: 410 | watch failed: 410
- {cause: watch-expired, says: '410 gone | code: 410 | "code":410 | code=410', and: $watch | $api}
- {cause: stale-read, class: passing, says: too large resource version}
- {cause: conflict, class: passing, says: the object has been modified}
- symptom: another field manager owns what an apply would change
  says: apply failed with … conflict
  ask: kubectl get --filename FILE --output yaml --show-managed-fields
- {cause: conflict, says: "operation cannot be fulfilled on … please apply your changes | precondition failed | resource version conflicts"}
- cause: apiservice-unavailable
  weak: true
  says: couldn't get resource list for | got empty response for
  unless: $refused | $timed-out | $reset | unauthorized | provide credentials
  not-beside: $waited
- says: couldn't get resource list for … unable to handle the request
- {cause: apiservice-unavailable, class: passing, only-answers: true, says: unable to retrieve the complete list of server apis}
- cause: apiservice-unavailable
  says: unable to retrieve the complete list of server apis
  unless: $refused | $timed-out | $reset | no matches for | could not find the requested resource | unauthorized | tls handshake
- cause: apiservice-unavailable
  says: |
    stale groupversion discovery | faileddiscoverycheck | false (missingendpoints) | false (servicenotfound)
    false (endpointsnotfound) | false (serviceporterror) | failing or missing response from
    reason: missingendpoints | reason: servicenotfound | kubernetes has an orphaned api service
    unable to handle the request ( … metrics.k8s.io
    loading openapi spec for " … service unavailable
- cause: api-removed
  says: |
    no matches for kind … $built-in
    $unknown-kind | could not find the requested resource … $removed
    $removed … $unknown-kind | could not find the requested resource
    manifest contains removed kubernetes api(s) | the kubernetes api could not find version "v1beta1" of
- cause: crd-not-established
  says: |
    $unknown-kind | if kind is a crd, it should be installed before
    unable to retrieve the complete list of server apis … no matches for
    timed out waiting for the condition on customresourcedefinitions/
    could not find the requested resource (post | could not find the requested resource (get | could not find the requested resource (patch … .io | .com | .dev | .sh | .org | .co | .test
  unless: in version "v1" | metrics.k8s.io
- {cause: crd-not-established, class: passing, only-answers: true, says: 404 page not found | the server could not find the requested resource}

# Nodes, scheduling and volumes. An event that a later one has overtaken is history.
- {cause: node-not-ready, class: passing, says: network is not ready | no nodes available to schedule pods}
- {cause: node-not-ready, class: passing, only-answers: true, says: node.kubernetes.io/not-ready | node.kubernetes.io/unreachable}
- cause: node-not-ready
  says: |
    networkpluginnotready | cni plugin not initialized | cni config uninitialized | kubeletnotready
    kubelet stopped posting node status | nodestatusunknown | pleg is not healthy
    notready <none> | notready control-plane | notready master | notready agent | notready worker | notready node
- {cause: node-not-ready, weak: true, says: nodenotready, not-beside: 'status is now: nodeready'}
- cause: node-not-ready
  says: nodes are available … node.kubernetes.io/not-ready | node.kubernetes.io/unreachable | node(s) were not ready
  not-beside: successfully assigned
- says: nodes are available | unbound immediate persistentvolumeclaims | waiting for a volume to be created
  beside: successfully assigned | successfully provisioned volume
  not-beside: "status: pending"
- {cause: volume-pending, class: doubtful, says: unbound immediate persistentvolumeclaims}
- cause: volume-pending
  says: |
    waiting for a volume to be created | no persistent volumes available for this claim | failed to provision volume
    pod has unbound persistentvolumeclaims | didn't find available persistent volumes to bind | provisioningfailed
    storageclass.storage.k8s.io " … " not found
    binding volumes: … timed out | deadline exceeded
- cause: volume-pending
  weak: true
  says: ^pending
  unless: 0/1 | 0/2 | 0/3
  beside: access modes storageclass
  not-beside: waiting for first consumer
- {cause: object-missing, class: doubtful, says: persistentvolumeclaim " … not found}
- {cause: unschedulable, class: doubtful, says: nodes are available}
- cause: unschedulable
  says: no nodes are available that match all | pod didn't trigger scale-up | failed to fit in any node
- cause: object-missing
  class: doubtful
  says: |
    secret " | configmap " … not found
    couldn't find key
    references non-existent … key

# What an earlier run left, and what a lost answer looks like to the next one.
- cause: reply-lost
  says: already exists | alreadyexists | vault is already initialized
  beside: |
    error initializing: | post " | failed to create … context deadline exceeded | $reset | client.timeout exceeded
- cause: leftover
  says: |
    another operation (install/upgrade/rollback) is in progress | cannot re-use a name that is still in use
    cannot reuse a name that is still in use | has no deployed releases | invalid ownership metadata
    rendered manifests contain a resource that already exists | rendered manifests contain a new resource that already exists
    exists and cannot be imported into the current release | vault is already initialized | (alreadyexists)
    release: already exists | is already associated with a different app | "reason":"alreadyexists" | reason=alreadyexists
    a release named … already exists
    s " | .apps " | .io " | .batch " | .policy " … " already exists
- {cause: leftover, weak: true, says: pending-install | pending-upgrade | pending-rollback}
- cause: stale-read
  weak: true
  says: 'error from server (notfound): … " not found'
  unless: namespaces "
  beside: configmap/ | secret/ | .apps/ | service/ | serviceaccount/ | .batch/ … created

# Tunnels and Vault.
- cause: port-forward-drops
  says: |
    lost connection to pod | an error occurred forwarding | error creating error stream for port
    error creating forwarding stream for port | error forwarding port | error copying from remote stream to local connection
    error copying from local connection to remote stream | port-forward … $reset
- cause: vault-sealed
  says: vault is sealed | sealed true | "sealed":true
  not-beside: initialized false | "initialized":false

# Watches.
- {cause: goaway, says: 'server sent goaway | graceful shutdown goaway | goaway received | received goaway | kind: goaway'}
- cause: watch-silent
  says: |
    $watch … http2: client connection lost | read timed out | read: connection timed out | fell silent
    sent ping but didn't receive pong
- cause: watch-closed
  says: |
    watch closed before until | watch channel closed | watch chan closed | very short watch
    watch closed unexpectedly | watcher channel closed | unexpected eof during watch stream | watch stream closed
    unable to decode an event from the watch stream | watcher closed | watch channel was closed
    error reading a body from connection … $reset | end of file
- cause: watch-closed
  says: $reset | incompleteread | invalidchunklength | response ended prematurely | response payload is not completed
  and: watch=true | watch stream | watcherror | watchfailed
- cause: watch-closed
  says: incompleteread | invalidchunklength | response ended prematurely | response payload is not completed | connection broken
  beside: watch.py | watch.stream | watcher.stream | w.stream( | watching.py | watch().stream
- {cause: watch-silent, says: read timed out | readtimeouterror, beside: watch.py | watchconnectionmanager | watch.java}

# The same network errors come from many places, so what was being called decides.
- symptom: the API server or a client cannot reach a kubelet
  says: error dialing backend | :10250 | :10248 | :10255
  and: $refused | $timed-out | $no-route | $reset | x509 | tls
  ask: kubectl get nodes --output wide
- symptom: etcd cannot be reached
  says: ':2379 | :2380'
  and: $refused | $timed-out | $no-route | $reset | x509 | deadline exceeded
  ask: kubectl get --raw /readyz?verbose
- symptom: the API server's name does not resolve
  says: '$unresolved | dial tcp: lookup'
  and: $api
  ask: $ask-connection
- cause: service-unavailable
  says: $refused | $timed-out | $unresolved | $overloaded | $no-route | $reset | tls handshake timeout | failed to connect to | could not connect to
  and: $outside
  unless: $api
- cause: service-unavailable
  says: |
    name resolver error: produced zero addresses | the remote end hung up unexpectedly | ssh: handshake failed: eof
    curl: (6) | curl: (7) | curl: (28) | could not connect to the endpoint url
  unless: $api | localhost | 127.0.0.1
- cause: clock-skew
  says: |
    certificate has expired or is not yet valid … is before
    certificate is not yet valid | notvalidyet | certificate not valid yet | token used before issued | token is not valid yet
- symptom: a certificate has expired, unless this machine's clock is ahead
  says: certificate has expired or is not yet valid … is after
  ask: kubeadm certs check-expiration
- {cause: clock-skew, weak: true, says: certificate has expired or is not yet valid, unless: $outside}
- cause: tls-wrong-name
  says: |
    certificate is valid for … , not
    doesn't contain any ip sans | certificate is not valid for any names | certificate not valid for name | notvalidforname
    hostname mismatch | ip address mismatch | does not match certificate's altnames | doesn't match either of
  and: $api | kubernetes
- cause: tls-wrong-name
  weak: true
  says: certificate is valid for … , not
  unless: $outside | http:/ | https:/ | registry | ingress.local | .svc
- cause: tls-untrusted
  says: certificate signed by unknown authority | certificate_verify_failed | unknownissuer | pkix path building failed
- {cause: tls-handshake-timeout, says: tls handshake timeout, and: $api}
- cause: throttled
  class: passing
  says: |
    the server has received too many requests | too many requests, please try again later | server (toomanyrequests)
    reason: "toomanyrequests" | "reason":"toomanyrequests" | (reason: toomanyrequests)
    (429) reason: too many requests | the server is currently overloaded
  unless: disruption budget
- {cause: throttled, says: '429 too many requests | status code 429 | code=429 | code: 429', and: $api}
- cause: token-expires
  says: |
    service account token has expired | token has expired, | oidc: token is expired | invalid bearer token, token has expired
    the provided credentials have expired … $api
- cause: token-expires
  weak: true
  says: |
    you must be logged in to the server | the server has asked for the client to provide credentials
    (401) reason: unauthorized | reason: "unauthorized", code: 401 | "reason":"unauthorized" | reason=unauthorized
    $api … unauthorized
- cause: token-expires
  weak: true
  says: ": unauthorized"
  unless: registry | authentication required | ^git | docker | ^oci | chart | ^image | ^pull | ^push
  beside: kubernetes | helm_release | kubectl | deployment | daemonset | service account | configmap | namespace
- cause: apiserver-restart
  says: $reset
  and: $api
  beside: $api … $refused
- {cause: connection-refused, says: $refused, and: $api}
- {cause: connection-timeout, says: "$timed-out | http2: client connection lost", and: $api}
- cause: connection-timeout
  weak: true
  says: 'unable to connect to the server: | kubernetes cluster unreachable: | ?timeout=32s": … context deadline exceeded | request canceled'
- {cause: connection-reset, says: $reset, and: $api}
- symptom: there is no route to the API server
  says: $no-route
  and: $api
  ask: $ask-connection
- cause: server-error
  class: passing
  says: |
    an error on the server ( … has prevented the request from succeeding
    the server is currently unable to handle the request | the server was unable to return a response in the time allotted
    request did not complete within | (500) reason: internal server error | (502) reason: bad gateway
    (503) reason: service unavailable | (504) reason: gateway time
- {cause: server-error, weak: true, says: $overloaded, and: $api}
- {cause: service-unavailable, weak: true, says: $unresolved, and: 'http | lookup'}
- {cause: tls-handshake-timeout, weak: true, says: tls handshake timeout, unless: 'http:/ | https:/ | registry | daemon'}
- {cause: connection-timeout, weak: true, says: 'http2: client connection lost | :443: i/o timeout', unless: 'http:/ | https:/', beside: $kubernetes}
- cause: watch-silent
  weak: true
  says: 'java.net.sockettimeoutexception: read timed out'
  not-beside: 'jdbc | sql | redis | maven | gradle | kafka | mongo | elastic | ldap | smtp | amazonaws | operation: [ | org.apache'
- symptom: a connection failed, and the text does not say to what
  says: '$refused | $timed-out | $no-route | connection reset | x509:'
  ask: $ask-connection

# The installer, and the tools that it runs.
- cause: subject-killed
  weak: true
  says: |
    release … has been cancelled
    interrupt received. | two interrupts received | the runner has received a shutdown signal
    killed helm | killed kubectl | killed terraform | killed flux | killed tofu
    $tools | kubectl … signal: killed | signal: terminated | signal: interrupt
- cause: invalid-object
  says: 'error validating data: | error converting yaml to json | unknown field "'
  unless: failed to download openapi
- {cause: object-missing, says: 'namespaces " … " not found'}
- symptom: the client could not find a kind, which any trouble with discovery can cause
  says: the server doesn't have a resource type | the server could not find the requested resource
  ask: |
    kubectl get apiservices
    kubectl get customresourcedefinitions
    kubectl version
- symptom: a pod's network or volume could not be set up
  says: failedcreatepodsandbox | failed to create pod sandbox | failedmount | failedattachvolume
  ask: $ask-pods
- symptom: a container keeps exiting, and the text shows neither its exit code nor its log
  says: crashloopbackoff | back-off restarting failed container | init:error | runcontainererror
  ask: $ask-pods
- symptom: a Job failed, and the text does not show how its pods ended
  says: backofflimitexceeded | job has reached the specified backoff limit | job failed
  ask: $ask-pods
- symptom: a wait ran out, and the text does not show what held it up
  says: $waited
  ask: $ask-pods
- cause: tool-fails
  weak: true
  says: $tools | local-exec provisioner … exit status | exited with status | exited with code | non-zero exit status | failed with exit code
  unless: kubectl
  not-beside: $waited
- symptom: a program failed, and the text does not show what it printed
  says: exit status | exit code | exited with
  ask: $ask-connection
- symptom: pods are not ready, and the text does not show why
  says: 0/1 pending | 0/2 pending | containercreating | 0/1 running | podinitializing | failedscheduling | minimumreplicasunavailable
  ask: $ask-pods
