run flux check --pre
# No image of Flux can be pulled, so its controllers never become ready.
refused flux install --registry example.test/absent --components source-controller,kustomize-controller --timeout 10s
run kubectl get deployments,services,networkpolicies,serviceaccounts -n flux-system
run 'kubectl get crds -o name | grep fluxcd'
refused flux check --components source-controller --timeout 3s
run flux create secret git access --url https://git.example.test/a --username someone --password made-up
run 'flux create source git app --url https://git.example.test/a --branch main --export | kubectl apply -f -'
run flux get sources git
run flux uninstall --silent
await '! kubectl get namespace flux-system'
