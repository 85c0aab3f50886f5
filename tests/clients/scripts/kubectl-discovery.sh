# Other scripts add groups to the real cluster meanwhile.
run "kubectl api-resources -o wide | grep -v 'example.test\|fluxcd' | tr -s ' '"
run "kubectl api-versions | grep -v 'example.test\|fluxcd'"
run kubectl version
run kubectl explain pods
run kubectl explain deployment.spec.strategy
run kubectl explain service.spec.ports --recursive
refused kubectl explain pods.absent
run kubectl get --raw /readyz
