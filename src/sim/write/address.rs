//! The IPAddress object by which the API server records that a Service holds an address.

use crate::sim::{
    json::{Json, json},
    resource::IP_ADDRESSES,
    world::World,
};

fn address_of(service: &Json) -> Option<&str> {
    service["spec"]["clusterIP"].as_str().filter(|address| !matches!(*address, "" | "None"))
}

impl World {
    /// Either is null if there is no such Service. A write cannot wait for a webhook now, so admission is not asked.
    pub(super) fn record_address(&mut self, before: &Json, after: &Json) {
        if address_of(before) == address_of(after) {
            return;
        }
        if let Some(held) = address_of(before).and_then(|address| self.store.get(IP_ADDRESSES, "", address)) {
            self.store.remove(IP_ADDRESSES, held.clone());
        }
        let Some((address, kind)) = address_of(after).zip(self.registry.stored(IP_ADDRESSES).cloned()) else { return };
        let labels = json!({"ipaddress.kubernetes.io/ip-family": "IPv4", "ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io"});
        let holder = json!({"name": after.name(), "namespace": after.namespace(), "resource": "services"});
        let mut record =
            kind.typed(json!({"metadata": {"name": address, "labels": labels}, "spec": {"parentRef": holder}}));
        super::Write::by("kube-apiserver", &kind, "", "").record_creation(self, &kind, &mut record);
        record.at("metadata").set("uid", self.new_uid());
        record.at("metadata").set("creationTimestamp", self.clock.now());
        self.store.put(IP_ADDRESSES, record);
    }
}
