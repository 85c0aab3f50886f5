//! APIServices: whether the backend of each one answers.

use super::{
    conditions::{self, condition},
    context::Context,
    endpoints::SERVICE_NAME,
    index::Selection,
};
use crate::sim::{
    json::{Json, json},
    resource::{API_SERVICES, ENDPOINT_SLICES, SERVICES},
    runtime::Unreachable,
    status::Result,
};

pub fn sync(cx: &mut Context, api: &Json) -> Result<()> {
    let available = match api["spec"].get("service").filter(|service| !service.is_null()) {
        None => condition("Available", true, "Local", "Local APIServices are always available"),
        Some(service) => match check(cx, api, service) {
            Ok(()) => condition("Available", true, "Passed", "all checks passed"),
            Err((reason, message)) => condition("Available", false, reason, &message),
        },
    };
    let mut status = api["status"].clone();
    conditions::set(&mut status, available, cx.now());
    cx.set_status(API_SERVICES, api, status).map(drop)
}

fn check(cx: &mut Context, api: &Json, reference: &Json) -> Result<(), (&'static str, String)> {
    let (namespace, name, port) = (reference["namespace"].str(), reference["name"].str(), reference["port"].int());
    let service = cx.watched(SERVICES, namespace, name).unwrap_or_default();
    let slices = cx.select(ENDPOINT_SLICES, namespace, &Selection::of_labels(&json!({SERVICE_NAME: name})));
    let subject = format!("service/{name} in {namespace:?}");
    let unanswered = |address: &str, why: &str| {
        let url = format!("https://{address}/apis/{}/{}", api["spec"]["group"].str(), api["spec"]["version"].str());
        ("FailedDiscoveryCheck", format!("failing or missing response from {url}: Get {url:?}: {why}"))
    };
    cx.world.reach(namespace, name, port).map_err(|unreachable| match unreachable {
        Unreachable::NoService => ("ServiceNotFound", format!("{subject} is not present")),
        Unreachable::NoSuchPort => ("ServicePortError", format!("{subject} is not listening on port {port}")),
        Unreachable::NoEndpoints if slices.is_empty() => {
            ("EndpointsNotFound", format!("cannot find endpointslices for {subject}"))
        }
        Unreachable::NoEndpoints => {
            let stated = service["spec"]["ports"].items().iter().find(|stated| stated["port"].int() == port);
            let port_name = stated.map_or("", |stated| stated["name"].str());
            ("MissingEndpoints", format!("endpointslices for {subject} have no addresses with port name {port_name:?}"))
        }
        Unreachable::Refused(address) => {
            unanswered(&address, &format!("dial tcp {address}: connect: connection refused"))
        }
        Unreachable::TimesOut(address) => unanswered(
            &address,
            "net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)",
        ),
    })
}
