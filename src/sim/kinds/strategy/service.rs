//! A Service's addresses and node ports: allocated, kept through updates, and dropped when its type changes.

use std::{collections::BTreeMap, net::Ipv4Addr};

use super::allocator::{Allocator, Pool, Refusal, address_number};
use crate::sim::{
    field_error::FieldError,
    json::{Json, Str, json},
    kinds::{
        edit::{erase, fill, visit},
        service::{
            has_cluster_ip, has_health_check, has_node_ports, is_balanced, is_external, is_headless, node_ports,
        },
        validation::{self, field::check},
    },
    status::{Result, Status},
    world::World,
    write::Attempt,
};

pub fn prepare(world: &mut World, attempt: &Attempt, service: &mut Json) -> Result<()> {
    let name = Str::from(service.name());
    let refuse = |errors: Vec<FieldError>| Status::invalid("", "Service", &name, &errors);
    let mut allocator = Allocator::new(world, service, attempt.dry_run);
    let old = attempt.old.map_or(&Json::Null, |old| &old["spec"]);
    let spec = service.at("spec");
    if attempt.old.is_some() {
        keep_allocations(spec, old);
    }
    list_cluster_ip(spec, old);
    if has_cluster_ip(spec) {
        choose_families(spec, old).map_err(refuse)?;
        if old["clusterIPs"].items().is_empty() && !is_headless(spec) {
            allocate_address(&mut allocator, spec, &refuse)?;
        }
    }
    if has_node_ports(spec) {
        allocate_node_ports(&mut allocator, spec, old, &refuse)?;
    }
    if has_health_check(spec) && !has_health_check(old) {
        allocate_health_check(&mut allocator, spec)?;
    }
    if attempt.old.is_some() {
        drop_what_the_type_lacks(spec, old);
        if !is_balanced(spec) {
            service.at("status").set("loadBalancer", Json::object());
        }
    }
    Ok(())
}

/// An update need not repeat what was allocated.
fn keep_allocations(spec: &mut Json, old: &Json) {
    let keep = |spec: &mut Json, member: &str| {
        if !old[member].is_null() {
            fill(spec, member, &old[member]);
        }
    };
    if has_cluster_ip(old) && has_cluster_ip(spec) {
        keep(spec, "clusterIP");
        keep(spec, "clusterIPs");
    }
    if wants_node_ports(old) && wants_node_ports(spec) {
        let named: Vec<i64> = node_ports(spec).collect();
        visit(spec, "ports", |port| {
            let before = old["ports"].items().iter().find(|before| before["name"].str() == port["name"].str());
            if let Some(kept) = before.and_then(|it| it["nodePort"].as_int()).filter(|kept| !named.contains(kept)) {
                fill(port, "nodePort", kept);
            }
        });
    }
    if has_health_check(old) && has_health_check(spec) {
        keep(spec, "healthCheckNodePort");
    }
}

fn wants_node_ports(spec: &Json) -> bool {
    spec["type"] == "NodePort" || is_balanced(spec) && spec["allocateLoadBalancerNodePorts"].as_bool() != Some(false)
}

/// Keeps `clusterIPs` in step for clients that know only `clusterIP`.
fn list_cluster_ip(spec: &mut Json, old: &Json) {
    let address = spec["clusterIP"].clone();
    let listed = (!address.str().is_empty()).then(|| vec![address.clone()]);
    if old.is_null() {
        if let Some(listed) = listed {
            fill(spec, "clusterIPs", listed);
        }
    } else if address.str() == old["clusterIP"].str() {
        if !old["clusterIPs"].is_null() {
            fill(spec, "clusterIPs", &old["clusterIPs"]);
        }
    } else if spec["clusterIPs"].items() == old["clusterIPs"].items() {
        spec.set_or_remove("clusterIPs", listed);
    }
}

/// The cluster has IPv4 only. A headless Service with no selector needs no address, and so may have both families.
fn choose_families(spec: &mut Json, old: &Json) -> Result<(), Vec<FieldError>> {
    let unbound = spec["clusterIP"] == "None" && spec["selector"].entries().next().is_none();
    let usual = if unbound { "RequireDualStack" } else { "SingleStack" };
    spec.set_default("ipFamilyPolicy", old["ipFamilyPolicy"].as_str().unwrap_or(usual));
    let stop_at = |errors: Vec<FieldError>| if errors.is_empty() { Ok(()) } else { Err(errors) };
    stop_at(check("spec", spec, validation::service::cluster_ips))?;
    let single = spec["ipFamilyPolicy"] == "SingleStack";
    if single && spec["ipFamilies"].items().len() > 1 && spec["ipFamilies"] == old["ipFamilies"] {
        spec.at("ipFamilies").items_mut().truncate(1);
    }
    stop_at(check("spec", spec, |spec| {
        let (policy, addresses) = (spec.at("ipFamilyPolicy"), spec.at("clusterIPs"));
        let families = spec["ipFamilies"].items().len();
        let released = families == 1 && old["ipFamilies"].items().len() > 1;
        policy.invalid_if(!single && released, "must be 'SingleStack' to release the secondary IP family");
        for (count, what) in [(addresses.items().len(), "cluster IPs"), (families, "IP families")] {
            let detail = format!("must be 'RequireDualStack' or 'PreferDualStack' when multiple {what} are specified");
            policy.invalid_if(single && count == 2, &detail);
        }
        for address in addresses.elements().skip(families).filter(|address| address.str().contains(':')) {
            address.invalid_as(addresses.value, "IPv6 is not configured on this cluster");
        }
    }))?;
    fill(spec, "ipFamilies", json!(["IPv4"]));
    if unbound {
        let families = spec.at("ipFamilies").items_mut();
        if !single && families.len() == 1 {
            families.push(if families[0] == "IPv4" { "IPv6" } else { "IPv4" }.into());
        }
        return Ok(());
    }
    stop_at(check("spec", spec, |spec| {
        let policy = spec.at("ipFamilyPolicy");
        policy.invalid_if(*policy == "RequireDualStack", "this cluster is not configured for dual-stack services");
        for family in spec.each("ipFamilies") {
            family.invalid_if(*family != "IPv4", "not configured on this cluster");
        }
    }))
}

type Refuse<'a> = &'a dyn Fn(Vec<FieldError>) -> Status;

fn allocate_address(allocator: &mut Allocator, spec: &mut Json, refuse: Refuse) -> Result<()> {
    let Some(wanted) = address_number(&spec["clusterIPs"][0]) else {
        let number = allocator.take_any(Pool::Addresses);
        let number = number.ok_or_else(|| Status::internal("failed to allocate a serviceIP: range is full"))?;
        let address = Ipv4Addr::from_bits(number as u32).to_string();
        spec.set("clusterIPs", json!([&address]));
        spec.set("clusterIP", address);
        return Ok(());
    };
    allocator.take(Pool::Addresses, wanted).map_err(|refusal| {
        let why = match refusal {
            Refusal::Taken => "provided IP is already allocated",
            Refusal::OutOfRange => "the provided network does not match the current range",
        };
        let detail = format!("failed to allocate IP {}: {why}", spec["clusterIPs"][0].str());
        refuse(vec![FieldError::invalid("spec.clusterIPs", &spec["clusterIPs"], &detail)])
    })
}

fn port_refusal(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::Taken => "provided port is already allocated",
        Refusal::OutOfRange => "provided port is not in the valid range. The range of valid ports is 30000-32767",
    }
}

fn allocate_node_ports(allocator: &mut Allocator, spec: &mut Json, old: &Json, refuse: Refuse) -> Result<()> {
    let (ports, automatic) = (spec["ports"].clone(), wants_node_ports(spec));
    let mut held: Vec<i64> = node_ports(old).collect();
    // In a new Service, ports of one number and several protocols share their node port.
    let mut shared = BTreeMap::new();
    for (index, port) in ports.items().iter().enumerate() {
        let (number, mut wanted) = (port["port"].int(), port["nodePort"].int());
        if wanted == 0 && !automatic {
            continue;
        }
        if wanted == 0 && old.is_null() {
            let twins = ports.items().iter().filter(|twin| twin["port"].int() == number);
            let named = twins.map(|twin| twin["nodePort"].int()).find(|named| *named != 0);
            wanted = shared.get(&number).copied().or(named).unwrap_or_default();
        }
        let is_ours = if old.is_null() { shared.get(&number) == Some(&wanted) } else { held.contains(&wanted) };
        if wanted == 0 {
            let free = allocator.take_any(Pool::NodePorts);
            wanted = free.ok_or_else(|| Status::internal("failed to allocate a nodePort: range is full"))?;
        } else if !is_ours {
            allocator.take(Pool::NodePorts, wanted).map_err(|refusal| {
                let field = format!("spec.ports[{index}].nodePort");
                refuse(vec![FieldError::invalid(field, wanted, port_refusal(refusal))])
            })?;
        }
        held.push(wanted);
        shared.entry(number).or_insert(wanted);
        spec.at("ports").items_mut()[index].set("nodePort", wanted);
    }
    Ok(())
}

fn allocate_health_check(allocator: &mut Allocator, spec: &mut Json) -> Result<()> {
    let granted = match spec["healthCheckNodePort"].int() {
        0 => allocator
            .take_any(Pool::NodePorts)
            .ok_or("failed to allocate a HealthCheck NodePort 0: range is full".into()),
        wanted => allocator.take(Pool::NodePorts, wanted).map(|()| wanted).map_err(|refusal| {
            format!("failed to allocate requested HealthCheck NodePort {wanted}: {}", port_refusal(refusal))
        }),
    };
    spec.set("healthCheckNodePort", granted.map_err(|why: String| Status::internal(&why))?);
    Ok(())
}

/// What the old type needed and the new one does not is dropped, unless the update changed it.
fn drop_what_the_type_lacks(spec: &mut Json, old: &Json) {
    type Need = fn(&Json) -> bool;
    let needs: [(Need, &[&str]); 7] = [
        (has_cluster_ip, &["clusterIP", "clusterIPs"]),
        (has_cluster_ip, &["ipFamilies"]),
        (has_cluster_ip, &["ipFamilyPolicy"]),
        (has_health_check, &["healthCheckNodePort"]),
        (is_balanced, &["allocateLoadBalancerNodePorts"]),
        (is_balanced, &["loadBalancerClass"]),
        (is_external, &["externalTrafficPolicy"]),
    ];
    for (needed, members) in needs {
        if needed(old) && !needed(spec) && members.iter().all(|member| spec[*member] == old[*member]) {
            erase(spec, members);
        }
    }

    if has_node_ports(old) && !has_node_ports(spec) && node_ports(spec).all(|it| node_ports(old).any(|had| had == it)) {
        erase(spec, &["ports.nodePort"]);
    }
}
