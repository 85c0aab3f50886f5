//! What a new cluster holds besides its control plane: nodes, a storage class and the DNS server.

use super::{Controllers, conditions, nodes};
use crate::{
    sim::{
        json::{Json, Str, format_str, json},
        resource::{DEPLOYMENTS, NODES, SERVICE_ACCOUNTS, SERVICES, STORAGE_CLASSES},
        runtime::{CLUSTER_DNS_IMAGE, Machine},
        world::World,
        write::Component,
    },
    trace::Event,
};

const INSTALLER: Component = Component("kubeadm");

pub fn populate(controllers: &mut Controllers, world: &mut World) {
    let template = node_template(world);
    for number in 0..world.config.nodes {
        add_node(world, template.clone(), number as u32);
    }
    let mut objects = Vec::new();
    if let Some(storage) = &world.config.storage {
        let class = json!({
            "metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}, "name": &storage.class},
            "provisioner": &storage.provisioner,
            "volumeBindingMode": if storage.waits_for_consumer { "WaitForFirstConsumer" } else { "Immediate" },
        });
        objects.push((STORAGE_CLASSES, class));
    }
    if world.config.nodes > 0 {
        let account = json!({"metadata": {"name": "coredns", "namespace": "kube-system"}});
        objects.extend([(SERVICE_ACCOUNTS, account), (DEPLOYMENTS, dns_deployment()), (SERVICES, dns_service())]);
    }
    for (resource, object) in objects {
        if let Err(status) = world.create(INSTALLER, resource, object) {
            world.trace.record(Event::Gap { detail: status.message });
        }
    }
    controllers.settle(world);
    // The booting cluster's delays are zero, so whatever is due soon is due now.
    while controllers.next_due().is_some_and(|due| due <= world.clock.elapsed()) {
        controllers.settle(world);
    }
}

fn node_template(world: &World) -> Json {
    let now = world.clock.now();
    let room = json!({"cpu": "32", "ephemeral-storage": "500Gi", "memory": "128Gi", "pods": "250"});
    let mut status = json!({
        "allocatable": &room,
        "capacity": &room,
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "nodeInfo": {
            "architecture": "amd64",
            "bootID": "",
            "containerRuntimeVersion": "containerd://1.7.28",
            "kernelVersion": "6.8.0",
            "kubeProxyVersion": "",
            "kubeletVersion": "v1.34.3",
            "machineID": "",
            "operatingSystem": "linux",
            "osImage": "Linux",
            "systemUUID": "",
        },
    });
    for mut condition in [
        conditions::condition(
            "MemoryPressure",
            false,
            "KubeletHasSufficientMemory",
            "kubelet has sufficient memory available",
        ),
        conditions::condition("DiskPressure", false, "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
        conditions::condition("PIDPressure", false, "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
        nodes::readiness(true),
    ] {
        condition.set("lastHeartbeatTime", now);
        conditions::set(&mut status, condition, now);
    }
    let mut labels = json!({
        "beta.kubernetes.io/arch": "amd64",
        "beta.kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
    });
    for (key, value) in &world.config.node_labels {
        labels.set(key, value);
    }
    let annotations =
        json!({"node.alpha.kubernetes.io/ttl": "0", "volumes.kubernetes.io/controller-managed-attach-detach": "true"});
    let metadata = json!({"annotations": annotations, "creationTimestamp": now, "labels": labels});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status})
}

/// The node joined long ago, so it goes straight to the store, past the admission that taints a newcomer.
fn add_node(world: &mut World, mut node: Json, number: u32) {
    let (name, machine): (Str, _) = (format_str!("node-{}", number + 1), Machine::new(number));
    let range = format_str!("{}/24", machine.pod_address(0));
    node.set("spec", json!({"podCIDR": &range, "podCIDRs": [&range]}));
    let addresses =
        json!([{"address": machine.address(), "type": "InternalIP"}, {"address": &name, "type": "Hostname"}]);
    node.at("status").set("addresses", addresses);
    let metadata = node.at("metadata");
    metadata.at("labels").set("kubernetes.io/hostname", &name);
    if let Some(zone) = world.config.zones.get(number as usize % world.config.zones.len().max(1)) {
        metadata.at("labels").set("topology.kubernetes.io/zone", zone);
    }
    if number == 0 && world.config.control_plane_node {
        metadata.at("labels").set("node-role.kubernetes.io/control-plane", "");
    }
    metadata.set("name", &name);
    metadata.set("uid", world.new_uid());
    world.store.put(NODES, node);
    world.runtime.machines.insert(name, machine);
}

fn dns_deployment() -> Json {
    let labels = json!({"k8s-app": "kube-dns"});
    let container = json!({
        "image": CLUSTER_DNS_IMAGE,
        "name": "coredns",
        "ports": [{"containerPort": 53, "name": "dns", "protocol": "UDP"}, {"containerPort": 53, "name": "dns-tcp"}],
    });
    let pod = json!({
        "containers": [container],
        "dnsPolicy": "Default",
        "priorityClassName": "system-cluster-critical",
        "serviceAccountName": "coredns",
    });
    json!({
        "metadata": {"labels": &labels, "name": "coredns", "namespace": "kube-system"},
        "spec": {"replicas": 1, "selector": {"matchLabels": &labels}, "template": {"metadata": {"labels": &labels}, "spec": pod}},
    })
}

fn dns_service() -> Json {
    let labels =
        json!({"k8s-app": "kube-dns", "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS"});
    let ports = json!([{"name": "dns", "port": 53, "protocol": "UDP"}, {"name": "dns-tcp", "port": 53}]);
    json!({
        "metadata": {"labels": labels, "name": "kube-dns", "namespace": "kube-system"},
        "spec": {"clusterIP": "10.96.0.10", "ports": ports, "selector": {"k8s-app": "kube-dns"}},
    })
}
