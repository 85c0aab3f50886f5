//! Hands out cluster IPs and node ports.

use std::{collections::BTreeMap, net::Ipv4Addr, ops::RangeInclusive};

use crate::sim::{
    json::Json,
    kinds::service,
    resource::{Key, SERVICES},
    world::World,
};

const NETWORK: i64 = Ipv4Addr::new(10, 96, 0, 0).to_bits() as i64;

/// The two pools lie far apart, so one number names an address or a port.
#[derive(Clone, Copy)]
pub enum Pool {
    Addresses,
    NodePorts,
}

pub enum Refusal {
    OutOfRange,
    Taken,
}

/// Which Service last asked for each number.
///
/// A number is taken only while the stored Service still has it. So nothing needs releasing, and a write that fails
/// or is a dry run leaks nothing.
#[derive(Default)]
pub struct Allocations(BTreeMap<i64, Key>);

impl Pool {
    fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Addresses => NETWORK + 1..=NETWORK + 0xfffe,
            Self::NodePorts => 30000..=32767,
        }
    }

    /// How many of the lowest numbers are left for those who name one, until the rest run out.
    fn reserved(self) -> i64 {
        match self {
            Self::Addresses => 256,
            Self::NodePorts => 86,
        }
    }
}

pub fn address_number(address: &Json) -> Option<i64> {
    address.str().parse::<Ipv4Addr>().ok().map(|address| address.to_bits().into())
}

fn numbers(service: &Json) -> impl Iterator<Item = i64> {
    let spec = &service["spec"];
    service::node_ports(spec).chain(spec["healthCheckNodePort"].as_int()).chain(address_number(&spec["clusterIP"]))
}

/// The allocations of one write.
pub struct Allocator<'a> {
    pub world: &'a mut World,
    holder: Key,
    dry_run: bool,
    granted: Vec<i64>,
}

impl<'a> Allocator<'a> {
    pub fn new(world: &'a mut World, service: &Json, dry_run: bool) -> Self {
        // The cluster's own Services are stored without passing through here.
        if world.allocations.0.is_empty() {
            for stored in world.store.all(SERVICES) {
                world.allocations.0.extend(numbers(stored).map(|number| (number, Key::of(SERVICES, stored))));
            }
        }
        Self { world, holder: Key::of(SERVICES, service), dry_run, granted: Vec::new() }
    }

    fn is_taken(&self, number: i64) -> bool {
        let holder = self.world.allocations.0.get(&number).and_then(|key| self.world.store.find(key));
        self.granted.contains(&number) || holder.is_some_and(|holder| numbers(holder).any(|held| held == number))
    }

    fn grant(&mut self, number: i64) {
        self.granted.push(number);
        self.world.allocations.0.insert(number, self.holder.clone());
    }

    pub fn take(&mut self, pool: Pool, number: i64) -> Result<(), Refusal> {
        // A real dry run checks less than the write would.
        match pool {
            Pool::Addresses if self.dry_run && pool.range().contains(&number) => return Ok(()),
            _ if self.is_taken(number) => return Err(Refusal::Taken),
            Pool::NodePorts if self.dry_run => {}
            _ if !pool.range().contains(&number) => return Err(Refusal::OutOfRange),
            _ => {}
        }
        self.grant(number);
        Ok(())
    }

    pub fn take_any(&mut self, pool: Pool) -> Option<i64> {
        let (first, last) = pool.range().into_inner();
        let open = first + pool.reserved();
        let start = match pool {
            Pool::Addresses if self.dry_run => return Some(NETWORK),
            _ => self.world.rng.i64(open..=last),
        };
        let number = (start..=last).chain(open..start).chain(first..open).find(|number| !self.is_taken(*number))?;
        self.grant(number);
        Some(number)
    }
}
