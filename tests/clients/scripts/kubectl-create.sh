# These send protobuf.
create() { run kubectl create "$@" -o yaml --show-managed-fields; }
create configmap settings --from-literal a=1
create secret generic keys --from-literal b=2
create secret docker-registry pull --docker-server example.test --docker-username someone --docker-password made-up
create serviceaccount runner
create deployment web --image example.test/busybox:1 --replicas 0 --port 80 -- sleep 1
create job once --image example.test/busybox:2 --dry-run=server
create cronjob nightly --image example.test/busybox:2 --schedule '0 0 29 2 *'
create service clusterip web --tcp 80:8080
create service nodeport open --tcp 80
create ingress web --rule 'web.example.test/*=web:80,tls=keys'
create role reader --verb get,list --resource pods,deployments
create rolebinding reader --role reader --serviceaccount "$namespace:runner"
create clusterrolebinding "$namespace" --clusterrole view --user someone
run kubectl run single --image example.test/busybox:1 --dry-run=server -o yaml
create quota most --hard pods=5,cpu=1500m
create poddisruptionbudget web --selector app=web --min-available 50%
create priorityclass "$namespace" --value 10
run kubectl create token runner
run kubectl expose deployment web --name exposed
refused kubectl create configmap settings
refused kubectl create configmap Not_Valid
refused kubectl create configmap lost --namespace absent
run kubectl get cronjobs,ingresses,roles,rolebindings,secrets,services -o wide
