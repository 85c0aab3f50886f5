# What the sound parts of the installers share.

# Makes an object with `kubectl create`, in a way that can be repeated.
ensure() { kubectl create "$@" --dry-run=client -o yaml | kubectl apply -f -; }

# Fails unless the pods of `web` stay up.
stays_up() {
    sleep 10
    local restarts
    restarts=$(kubectl get pods -l app=web -o 'jsonpath={.items[*].status.containerStatuses[*].restartCount}')
    [ "$restarts" = 0 ]
}

# Removes a release that an interrupted run left half done.
clear_release() {
    local stuck
    stuck=$(helm list --pending --uninstalling --short)
    [ -z "$stuck" ] || helm uninstall "$stuck"
}
