state() { run kubectl get configmap/shop shelf/shop -o 'jsonpath={range .items[*]}{.data}{.spec} {end}'; }
run helm install shop chart --wait --timeout 90s
state
run kubectl get deployments,jobs
with_managers configmap shop
refused helm install shop chart
run helm upgrade shop chart --set greeting=welcome --wait --timeout 90s
state
run helm rollback shop 1 --wait --timeout 90s
state
refused helm upgrade shop chart --set hook.image=example.test/sigill:1,hook.script=sigill --wait --timeout 90s
run helm history shop
run helm list
run helm get values shop --revision 2
run kubectl get secrets
run helm uninstall shop --wait --timeout 90s
run kubectl get configmaps,deployments,shelves,secrets
