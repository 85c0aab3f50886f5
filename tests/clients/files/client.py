"""Uses the official Python client as an installer would, and prints what it sees."""

import json
import sys

from kubernetes import client, config, dynamic, stream, utils, watch

namespace = sys.argv[1]
config.load_kube_config()
core, apps = client.CoreV1Api(), client.AppsV1Api()
print("version", client.VersionApi().get_code().minor)

made = core.create_namespaced_config_map(namespace, {"metadata": {"name": "a"}, "data": {"k": "v"}})
print("patched", core.patch_namespaced_config_map("a", namespace, {"data": {"l": "w"}}).data)
print("patched", core.patch_namespaced_config_map("a", namespace, [{"op": "remove", "path": "/data/k"}]).data)
try:
    core.replace_namespaced_config_map("a", namespace, made)
except client.ApiException as error:
    print("refused", error.status, error.reason, json.dumps(json.loads(error.body), sort_keys=True))
print("deleted", core.delete_namespaced_config_map("a", namespace).status)
since = made.metadata.resource_version
for event in watch.Watch().stream(core.list_namespaced_config_map, namespace, resource_version=since, timeout_seconds=1):
    print("event", event["type"], event["object"].data)

utils.create_from_yaml(client.ApiClient(), "web.yaml", namespace=namespace)
for event in watch.Watch().stream(apps.list_namespaced_deployment, namespace, timeout_seconds=60):
    if event["object"].status.available_replicas:
        print("available", event["object"].spec.to_dict())
        break
pod = core.list_namespaced_pod(namespace, label_selector="app=web").items[0].metadata.name
print("exec", stream.stream(client.CoreV1Api().connect_get_namespaced_pod_exec, pod, namespace, command=["echo", "hi"], stdout=True))
print("log", core.read_namespaced_pod_log(pod, namespace))
print("scale", apps.patch_namespaced_deployment_scale("web", namespace, {"spec": {"replicas": 0}}).status.selector)

first = core.list_namespaced_config_map(namespace, limit=1)
rest = core.list_namespaced_config_map(namespace, _continue=first.metadata._continue)
print("pages", [[item.metadata.name for item in page.items] for page in (first, rest)])

secrets = dynamic.DynamicClient(client.ApiClient()).resources.get(api_version="v1", kind="Secret")
secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": "v"}}
applied = secrets.server_side_apply(secret, namespace=namespace, field_manager="python")
print("applied", json.dumps(applied.to_dict(), sort_keys=True))
