//! The rows of Services, their endpoints and the other networking kinds.

use std::collections::BTreeSet;

use super::{NONE, Row, UNSET, joined, labels, listed, or, plain, selector, some_of};
use crate::sim::json::{Json, json};

pub fn cells(plural: &str, Row { object, spec, status, name, age, .. }: Row) -> Option<Json> {
    Some(match plural {
        "services" => {
            let ports = spec["ports"].items().iter().map(|port| {
                let node_port = port["nodePort"].as_int().map(|number| format!(":{number}")).unwrap_or_default();
                format!("{}{node_port}/{}", port["port"].int(), port["protocol"].str())
            });
            let (address, ports) = (or(spec["clusterIP"].str(), NONE), or(joined(ports, ","), NONE));
            json!([
                name,
                spec["type"].str(),
                address,
                external_addresses(spec, status),
                ports,
                age,
                labels(&spec["selector"])
            ])
        }
        "endpoints" => json!([name, endpoints(object["subsets"].items()), age]),
        "endpointslices" => {
            let port = |port: &Json| plain(&port["port"], port["name"].as_str().unwrap_or("*"));
            let ports: Vec<String> = object["ports"].items().iter().map(port).collect();
            let addresses = object["endpoints"].items().iter().flat_map(|endpoint| endpoint["addresses"].items());
            let addresses: Vec<String> = addresses.map(|address| address.str().into()).collect();
            json!([name, object["addressType"].str(), or(some_of(&ports), UNSET), or(some_of(&addresses), UNSET), age])
        }
        "ingresses" => {
            let ports = if spec["tls"].items().is_empty() { "80" } else { "80, 443" };
            json!([
                name,
                plain(&spec["ingressClassName"], NONE),
                hosts(spec["rules"].items()),
                balancers(status),
                ports,
                age
            ])
        }
        "ingressclasses" => {
            let parameters = spec.get("parameters").map_or_else(
                || NONE.into(),
                |parameters| {
                    let group = parameters.get("apiGroup").map(|group| format!(".{}", group.str())).unwrap_or_default();
                    format!("{}{group}/{}", parameters["kind"].str(), parameters["name"].str())
                },
            );
            json!([name, spec["controller"].str(), parameters, age])
        }
        "networkpolicies" => json!([name, selector(&spec["podSelector"]), age]),
        "servicecidrs" => json!([name, listed(&spec["cidrs"]), age]),
        "ipaddresses" => {
            let [group, resource, namespace, parent] =
                ["group", "resource", "namespace", "name"].map(|member| spec["parentRef"][member].str());
            let resource = format!("{resource}.{group}").to_lowercase();
            let parts = [resource.trim_end_matches('.'), namespace, parent];
            json!([name, joined(parts.iter().filter(|part| !part.is_empty()), "/"), age])
        }
        _ => return None,
    })
}

fn balancers(status: &Json) -> String {
    let points = status["loadBalancer"]["ingress"].items().iter();
    joined(points.filter_map(|point| point["ip"].as_str().or(point["hostname"].as_str())).collect::<BTreeSet<_>>(), ",")
}

fn external_addresses(spec: &Json, status: &Json) -> String {
    let stated = listed(&spec["externalIPs"]);
    match spec["type"].str() {
        "ExternalName" => spec["externalName"].str().into(),
        "LoadBalancer" => or(joined([balancers(status), stated].iter().filter(|it| !it.is_empty()), ","), "<pending>"),
        _ => or(stated, NONE),
    }
}

fn endpoints(subsets: &[Json]) -> String {
    let mut all = Vec::new();
    for subset in subsets {
        let addresses = subset["addresses"].items().iter().map(|address| address["ip"].str());
        if subset["ports"].items().is_empty() {
            all.extend(addresses.clone().map(String::from));
        }
        for port in subset["ports"].items().iter().map(|port| port["port"].int()) {
            let with_port = |ip: &str| if ip.contains(':') { format!("[{ip}]:{port}") } else { format!("{ip}:{port}") };
            all.extend(addresses.clone().map(with_port));
        }
    }
    if subsets.is_empty() { NONE.into() } else { some_of(&all) }
}

fn hosts(rules: &[Json]) -> String {
    let named: Vec<(usize, &str)> =
        rules.iter().enumerate().filter_map(|(index, rule)| Some((index, rule["host"].as_str()?))).take(3).collect();
    let shown = or(joined(named.iter().map(|(_, host)| host), ","), "*");
    let more = named.get(2).is_some_and(|(index, _)| index + 1 < rules.len());
    if more { format!("{shown} + {} more...", rules.len() - 3) } else { shown }
}
