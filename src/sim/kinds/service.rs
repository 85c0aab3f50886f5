//! What a Service's spec asks for.

use crate::sim::json::Json;

pub fn is_headless(spec: &Json) -> bool {
    matches!(spec["clusterIPs"].items(), [only] if only == "None")
}

pub fn has_cluster_ip(spec: &Json) -> bool {
    spec["type"] != "ExternalName"
}

pub fn is_balanced(spec: &Json) -> bool {
    spec["type"] == "LoadBalancer"
}

pub fn has_node_ports(spec: &Json) -> bool {
    spec["type"] == "NodePort" || is_balanced(spec)
}

pub fn has_health_check(spec: &Json) -> bool {
    is_balanced(spec) && spec["externalTrafficPolicy"] == "Local"
}

/// Whether it can be reached from outside the cluster.
pub fn is_external(spec: &Json) -> bool {
    has_node_ports(spec) || spec["type"] == "ClusterIP" && !spec["externalIPs"].items().is_empty()
}

/// The node ports that its ports have been given.
pub fn node_ports(spec: &Json) -> impl Iterator<Item = i64> {
    spec["ports"].items().iter().map(|port| port["nodePort"].int()).filter(|port| *port != 0)
}
