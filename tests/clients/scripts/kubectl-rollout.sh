# How many steps of a rollout kubectl sees is a race, so only its last line counts.
settle() { run 'kubectl rollout status deployment/web --timeout 90s | tail -n 1'; }
run kubectl apply -f web.yaml
settle
run kubectl set env deployment/web MODE=loud
settle
run kubectl rollout history deployment/web
run kubectl rollout history deployment/web --revision 1
run kubectl rollout undo deployment/web
settle
run kubectl rollout pause deployment/web
refused kubectl rollout restart deployment/web
run kubectl rollout resume deployment/web
run kubectl rollout restart deployment/web
settle
run kubectl rollout history deployment/web
run kubectl patch deployment web -p '{"spec":{"progressDeadlineSeconds":3}}'
run kubectl set image deployment/web web=example.test/absent:1
refused 'kubectl rollout status deployment/web --timeout 90s 2>&1 | tail -n 1'
run kubectl get deployment web
