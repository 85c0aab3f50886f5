run kubectl apply -f list.yaml
run kubectl apply --server-side -f list.yaml
with_managers -f list.yaml
refused "sed s/1\\\"/9\\\"/ list.yaml | kubectl apply --server-side --field-manager other -f -"
run "sed s/1\\\"/9\\\"/ list.yaml | kubectl apply --server-side --field-manager other --force-conflicts -f -"
with_managers configmap first
refused "kubectl diff --server-side --force-conflicts -f list.yaml | grep -v '^diff\|^---\|^+++'"
refused "sed s/data:/date:/ list.yaml | kubectl apply --server-side -f -"
run "kubectl get configmap first -o yaml | kubectl replace -f -"
run kubectl replace --force -f list.yaml
