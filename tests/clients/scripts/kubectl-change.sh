run kubectl create -f web.yaml
await 'kubectl rollout status deployment/web'
run kubectl label configmap settings tier=front
refused kubectl label configmap settings 'tier=not valid' --overwrite
run kubectl annotate configmap settings note=first
run kubectl patch configmap settings -p '{"data":{"size":"9"}}'
run kubectl patch configmap settings -p '{"data":{"size":"9"}}'
run kubectl patch configmap settings --type merge -p '{"data":{"colour":null}}'
run kubectl patch configmap settings --type json -p '[{"op":"copy","from":"/data/size","path":"/data/width"}]'
refused kubectl patch configmap settings --type json -p '[{"op":"remove","path":"/data/absent"}]'
refused kubectl patch service web -p '{"spec":{"ports":[{"port":0}]}}'
with_managers configmap settings
run kubectl scale deployment web --replicas 2
refused kubectl scale deployment web --current-replicas 5 --replicas 1
run kubectl wait deployment/web --for 'jsonpath={.status.availableReplicas}=2' --timeout 90s
run kubectl get deployment web --subresource scale
run kubectl delete deployment web --cascade=foreground
run kubectl get replicasets,pods
run kubectl delete configmaps,services -l app=web
run kubectl wait service/web --for delete
