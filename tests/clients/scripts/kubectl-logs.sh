run kubectl apply -f web.yaml
await 'kubectl logs deployment/web | grep listening'
run kubectl logs deployment/web
run kubectl logs -l app=web --prefix --timestamps --tail 1
refused kubectl logs deployment/web --previous
refused kubectl logs deployment/web -c absent
run kubectl exec deployment/web -- echo hi
refused kubectl exec deployment/web -- false

run kubectl create job once --image example.test/busybox:2 -- echo migrated
run kubectl wait job/once --for condition=Complete --timeout 90s
run kubectl logs -f job/once
refused kubectl exec job/once -- echo hi
run kubectl get job once

run kubectl run crash --image example.test/busybox:3 -- sh -c 'echo no database; exit 3'
await 'kubectl logs crash --previous | grep "no database"'
run kubectl get pod crash -o 'jsonpath={.status.containerStatuses[0].lastState.terminated.exitCode}'

run kubectl run unpulled --image example.test/absent:1
await 'kubectl get pod unpulled | grep ErrImagePull'
refused "kubectl logs unpulled 2>&1 | sed 's/start: .*pull.*/start: one of the two pull states/'"
