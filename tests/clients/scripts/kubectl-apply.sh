run kubectl apply -f web.yaml --dry-run=server
run kubectl apply -f web.yaml
run kubectl apply -f web.yaml
await 'kubectl rollout status deployment/web'
run kubectl diff -f web.yaml
refused "sed 's/blue/red/; s/quiet/loud/' web.yaml | kubectl diff -f - | grep -v '^diff\|^---\|^+++'"
run "sed 's/blue/red/; /MODE/d' web.yaml | kubectl apply -f -"
run kubectl get deployment web -o 'jsonpath={.metadata.generation} {.spec}'
with_managers configmap/settings service/web
refused "sed 's/^data:/date:/' web.yaml | kubectl apply -f -"
refused "sed 's/app: web}/app: other}/' web.yaml | kubectl apply -f -"
run kubectl apply -k overlay
run kubectl apply -f list.yaml
run "grep -v second list.yaml | kubectl apply -f - --prune -l set=listed --prune-allowlist core/v1/Secret"
run kubectl get configmaps,secrets
run kubectl delete -f web.yaml
refused kubectl delete -f web.yaml
