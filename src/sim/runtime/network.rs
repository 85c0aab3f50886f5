//! Addresses of nodes and pods, and whether the control plane gets an answer from a Service.

use std::{collections::BTreeSet, net::Ipv4Addr};

use super::{Runtime, Sandbox};
use crate::{
    image::Serves,
    sim::{
        json::{Json, Str, format_str},
        resource::{ENDPOINT_SLICES, Key, PODS, SERVICES},
        world::World,
    },
};

/// A node that has a kubelet.
pub struct Machine {
    /// Counts from 0.
    number: u32,
    pub network_ready: bool,
    leased: BTreeSet<u8>,
    last_lease: u8,
}

impl Machine {
    pub fn new(number: u32) -> Self {
        Self { number, network_ready: true, leased: BTreeSet::new(), last_lease: 1 }
    }

    pub fn address(&self) -> Str {
        format_str!("{}", Ipv4Addr::from_bits(Ipv4Addr::new(172, 18, 0, 2).to_bits().wrapping_add(self.number)))
    }

    /// The address in its range for pods that ends in `last`.
    pub fn pod_address(&self, last: u8) -> Str {
        let [_, _, high, low] = self.number.to_be_bytes();
        format_str!("10.{}.{low}.{last}", 244_u8.wrapping_sub(high))
    }

    /// The next free address, in rotation so that one is not reused at once.
    pub fn lease(&mut self) -> Option<u8> {
        let rotation = (self.last_lease + 1..255).chain(2..=self.last_lease);
        self.last_lease = rotation.into_iter().find(|last| !self.leased.contains(last))?;
        self.leased.insert(self.last_lease);
        Some(self.last_lease)
    }
}

impl Runtime {
    pub fn release_address(&mut self, sandbox: &mut Sandbox) {
        if let (Some(last), Some(machine)) = (sandbox.lease.take(), self.machines.get_mut(&sandbox.node)) {
            machine.leased.remove(&last);
        }
    }
}

/// Why the API server cannot reach a Service.
#[derive(Clone, Debug, PartialEq)]
pub enum Unreachable {
    NoService,
    NoSuchPort,
    NoEndpoints,
    /// At this `ip:port`.
    Refused(Str),
    /// At this `ip:port`.
    TimesOut(Str),
}

impl World {
    /// Whether a call from the control plane to a Service's port would be answered.
    pub fn reach(&self, namespace: &str, service: &str, port: i64) -> Result<(), Unreachable> {
        let spec = &self.store.get(SERVICES, namespace, service).ok_or(Unreachable::NoService)?["spec"];
        if let Some(host) = spec["externalName"].as_str() {
            return Err(Unreachable::Refused(format_str!("{host}:{port}")));
        }
        let named = spec["ports"].items().iter().find(|stated| stated["port"].int() == port);
        let name = named.ok_or(Unreachable::NoSuchPort)?["name"].str();
        let mut failure = Unreachable::NoEndpoints;
        let slices = self.store.within(ENDPOINT_SLICES, namespace);
        for slice in slices.filter(|slice| slice.labels()["kubernetes.io/service-name"] == service) {
            let Some(target) = slice["ports"].items().iter().find(|port| port["name"].str() == name) else { continue };
            let target = target["port"].int();
            let open = self
                .config
                .reachable_ports
                .as_ref()
                .is_none_or(|ports| ports.iter().any(|&port| i64::from(port) == target));
            for endpoint in
                slice["endpoints"].items().iter().filter(|it| it["conditions"]["ready"] != Json::Bool(false))
            {
                let address = || format_str!("{}:{target}", endpoint["addresses"][0].str());
                if !open {
                    return Err(Unreachable::TimesOut(address()));
                }
                if self.serves(namespace, endpoint["targetRef"]["name"].str()) {
                    return Ok(());
                }
                failure = Unreachable::Refused(address());
            }
        }
        Err(failure)
    }

    fn serves(&self, namespace: &str, pod: &str) -> bool {
        let Some(sandbox) = self.runtime.sandboxes.get(&Key::new(PODS, namespace, pod)) else { return false };
        let mut running = sandbox.containers.iter().filter_map(|container| container.running()).peekable();
        running.peek().is_some() && running.all(|run| run.behaviour.serves != Some(Serves::Backend(false)))
    }
}
