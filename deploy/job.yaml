# Runs a suite in shards, one for each pod. Each prints its results as JSON, so its log is all that there is to collect:
#
#   kubectl logs -l job-name=kubesquall --tail=-1 | kubesquall report -
apiVersion: batch/v1
kind: Job
metadata:
  name: kubesquall
spec:
  completionMode: Indexed
  completions: &shards 4
  parallelism: *shards
  # A second try would leave a second log. `report` names any shard that is missing.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          image: example.test/suite:1 # built from deploy/Dockerfile
          env:
            - {name: SHARDS, value: "4"} # the same as `completions`
          # A pod may not make namespaces, so it is itself what confines the commands.
          # To search: [explore, scenarios/web.yaml, --unconfined, --schedules=4000, --budget=50m, --out=/tmp/findings]
          args: [run, --unconfined]
          # The verdict is for `report` to give, so a pod fails only if it has no results.
          command:
            - sh
            - -c
            - |
              verb=$1 shard=$((JOB_COMPLETION_INDEX + 1))/$SHARDS
              shift
              kubesquall "$verb" --shard "$shard" --json /tmp/results.json "$@" >/dev/null 2>/dev/termination-log
              cat /tmp/results.json 2>/dev/null
            - sh
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
