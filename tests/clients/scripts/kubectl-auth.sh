account=system:serviceaccount:$namespace:default
run kubectl auth can-i '*' '*'
refused kubectl auth can-i list pods --as "$account"
refused kubectl get pods --as "$account"
run kubectl create role reader --verb get,list --resource pods
run kubectl create rolebinding reader --role reader --serviceaccount "$namespace:default"
await "kubectl auth can-i list pods --as $account"
run kubectl get pods --as "$account"
refused kubectl auth can-i delete pods --as "$account"
run "kubectl auth can-i --list --as $account | tr -s ' ' | sort"
run kubectl auth whoami --as someone --as-group team

token=$(kubectl create token default)
kubectl config set-credentials account --token "$token" >/dev/null
run kubectl --user account get pods
refused kubectl --user account create configmap mine
run kubectl --user account auth whoami -o 'jsonpath={.status.userInfo.username} {.status.userInfo.groups}'
kubectl config set-credentials stranger --token made-up >/dev/null
refused kubectl --user stranger get --raw /api/v1/pods
