//! The cloud's load balancers: an address for each LoadBalancer Service, after a while.

use std::net::Ipv4Addr;

use super::context::Context;
use crate::sim::{
    json::{Json, json},
    resource::SERVICES,
    status::Result,
};

/// The range that is set aside for testing networks, so no address leads anywhere.
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);

pub fn sync(cx: &mut Context, service: &Json) -> Result<()> {
    let spec = &service["spec"];
    let is_ours = spec["type"] == "LoadBalancer" && spec["loadBalancerClass"].is_null();
    let needs_address = is_ours && service["status"]["loadBalancer"]["ingress"].is_null();
    let Some(delay) = cx.world.config.load_balancer_after.filter(|_| needs_address) else {
        cx.stop_waiting();
        return Ok(());
    };
    if !cx.has_waited(delay) {
        return Ok(());
    }
    let next = Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + cx.memory.load_balancers).to_string();
    cx.memory.load_balancers += 1;
    let mut status = service["status"].clone();
    status.set("loadBalancer", json!({"ingress": [{"ip": next, "ipMode": "VIP"}]}));
    cx.set_status(SERVICES, service, status)?;
    cx.normal(service, "EnsuredLoadBalancer", "Ensured load balancer");
    Ok(())
}
