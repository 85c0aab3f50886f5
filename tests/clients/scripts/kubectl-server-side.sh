run kubectl apply -f list.yaml
run kubectl apply --server-side -f list.yaml
run kubectl get -f list.yaml -o yaml --show-managed-fields
refused "sed s/1\\\"/9\\\"/ list.yaml | kubectl apply --server-side --field-manager other -f -"
run "sed s/1\\\"/9\\\"/ list.yaml | kubectl apply --server-side --field-manager other --force-conflicts -f -"
run kubectl get configmap first -o yaml --show-managed-fields
refused "kubectl diff --server-side --force-conflicts -f list.yaml | grep -v '^diff\|^---\|^+++'"
refused "sed s/data:/date:/ list.yaml | kubectl apply --server-side -f -"
run "kubectl get configmap first -o yaml | kubectl replace -f -"
run kubectl replace --force -f list.yaml
