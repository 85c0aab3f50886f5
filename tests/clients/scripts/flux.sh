run flux check --pre
# No image of Flux can be pulled, so the install waits until its controllers are given one that sleeps.
run flux install --registry example.test/absent --components source-controller,kustomize-controller >"$HOME/installed" &
await 'kubectl get -n flux-system networkpolicy/allow-webhooks'
for controller in source-controller kustomize-controller; do
  run kubectl patch deployment "$controller" -n flux-system --patch-file sleeper.yaml
done
wait $!
run 'cat ~/installed'
run kubectl get deployments,services,networkpolicies,serviceaccounts -n flux-system
run 'kubectl get crds -o name | grep fluxcd'
run flux check
run flux create secret git access --url https://git.example.test/a --username someone --password made-up
run 'flux create source git app --url https://git.example.test/a --branch main --export | kubectl apply -f -'
run flux get sources git
run flux uninstall --silent
await '! kubectl get namespace flux-system'
