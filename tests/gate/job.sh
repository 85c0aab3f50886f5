# Builds deploy/Dockerfile on a base made of this machine's files, runs deploy/job.yaml on kind, and leaves the results
# of its shards in merged.json, and those of a plain run in whole.json.
name=kubesquall-job-$$
export KUBECONFIG=$PWD/kubeconfig
trap 'kind delete cluster --name "$name"; docker rmi --force "example.test/$name:base" "example.test/$name:suite"' EXIT

mkdir -p base/{bin,tmp} suite
chmod 1777 base/tmp
for program in sh cat cp kubesquall helm kubectl; do
  cp -L "$(type -P "$program")" base/bin/
  { ldd "base/bin/$program" || true; } | { grep -o '/[^ ]*' || true; } | xargs -r cp -L --parents -t base
done
tar -C base -c . | docker import -c 'ENV PATH=/usr/local/bin:/bin' - "example.test/$name:base"

cd suite
cp ../hello.yaml .
helm create web
kubesquall init --cloud all --ci none
docker build -f ../deploy/Dockerfile -t "example.test/$name:suite" \
  --build-arg "BUILD_IMAGE=example.test/$name:base" --build-arg "RUN_IMAGE=example.test/$name:base" .
kubesquall run --unconfined --json ../whole.json
kubesquall report ../whole.json --update

kind create cluster --name "$name" --image "$KIND_IMAGE" --wait 3m
docker save "example.test/$name:suite" | docker exec -i "$name-control-plane" ctr -n k8s.io images import -
kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
sed "s|example.test/suite:1|example.test/$name:suite|" ../deploy/job.yaml | kubectl apply -f -
kubectl wait job/kubesquall --for condition=Complete --timeout 5m || { kubectl describe job,pods; exit 1; }
kubectl logs -l job-name=kubesquall --tail=-1 | kubesquall report - --json ../merged.json
