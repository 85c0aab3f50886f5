refused kubectl apply -f widget.yaml
run kubectl apply -f widgets.yaml
run kubectl wait -f widgets.yaml --for condition=Established
await 'kubectl explain widgets.spec'
run kubectl explain widgets
run kubectl explain widgets.spec
run kubectl apply -f widget.yaml
run kubectl get wd
run kubectl scale widget small --replicas 3
run kubectl get widgets -o wide
refused kubectl patch widget small --type merge -p '{"spec":{"size":11}}'
refused kubectl patch widget small -p '{"spec":{"size":2}}'
refused 'sed s/size/height/ widget.yaml | kubectl apply -f -'
run kubectl patch widget small --subresource status --type merge -p '{"status":{"size":3}}'
run kubectl describe widget small
run kubectl get -f widgets.yaml
run kubectl delete -f widgets.yaml
refused kubectl get --raw /apis/kubectl.example.test/v1/widgets
