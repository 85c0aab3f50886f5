# Runs the script $1 in a namespace named after it, with a kubeconfig of its own.
set -u
namespace=$(basename "$1" .sh)
cp "$KUBECONFIG" "$HOME/kubeconfig"
chmod 600 "$HOME/kubeconfig"
export KUBECONFIG=$HOME/kubeconfig

# Prints a command, all that it prints, and its exit code. The command may be a pipeline in quotes.
show() {
  echo "\$ $*"
  if (($# == 1)); then bash -o pipefail -c "$1"; else "$@"; fi 2>&1
  echo "exit $?"
}

# Shows a command that must succeed, so that two clusters cannot agree by both failing.
run() {
  local output
  output=$(show "$@")
  echo "$output"
  [[ $output == *"exit 0" ]] || echo "UNEXPECTED failure"
}

# Shows a command that must fail.
refused() {
  local output
  output=$(show "$@")
  echo "$output"
  [[ $output != *"exit 0" ]] || echo "UNEXPECTED success"
}

# Shows objects and their managed fields. Those are sorted, since their order turns on which second each write fell in.
with_managers() {
  run kubectl get "$@" -o yaml
  run "kubectl get $* -o json --show-managed-fields | jq -cS '.. | .managedFields? // empty | map(del(.time)) | sort[]'"
}

# Waits in silence until a command succeeds.
await() {
  local deadline=$((SECONDS + 120))
  until bash -o pipefail -c "$1" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "UNEXPECTED wait for: $1"; exit 1; }
    sleep 0.5
  done
}

kubectl config set-context --current --namespace "$namespace" >/dev/null
run kubectl create namespace "$namespace"
await 'kubectl get serviceaccount/default configmap/kube-root-ca.crt'
. "$1"
echo "finished"
