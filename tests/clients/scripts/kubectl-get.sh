run kubectl apply -f web.yaml
run kubectl wait deployment/web --for condition=Available --timeout 90s
await 'kubectl get endpointslices -o jsonpath={..ready} | grep true'
run kubectl get all
run kubectl get all -o wide --show-labels
run kubectl get endpoints
run kubectl get endpointslices
run kubectl get pods --field-selector status.phase=Running -o 'custom-columns=NAME:.metadata.name,QOS:.status.qosClass'
run kubectl get configmaps --chunk-size 1 --sort-by .metadata.name
run kubectl get namespace "$namespace"
refused kubectl get pod absent
refused kubectl get gadgets
for described in deployment/web replicasets pods service/web configmap/settings "namespace/$namespace"; do
  run kubectl describe "$described"
done
run 'kubectl events | tr -s " " | cut -d " " -f 2- | sort'
run 'kubectl get events --field-selector involvedObject.kind=Deployment'

kubectl get configmaps --watch --output-watch-events -l app=web >"$HOME/watched" 2>&1 &
await 'grep ADDED ~/watched'
run kubectl patch configmap settings -p '{"data":{"size":"9"}}'
run kubectl delete configmap settings
await 'grep DELETED ~/watched'
kill $!
run 'cat ~/watched'
