//! The DNS providers' APIs, as far as zones and TXT records go.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Dns, Record};
use crate::{
    outside::{DnsDialect, DnsProvider},
    sim::services::web::{self, Answer, Call, between},
};

const SPREADS_IN: Duration = Duration::from_secs(20);

struct Account<'a> {
    dns: &'a mut Dns,
    host: &'a str,
    provider: &'a DnsProvider,
    now: Duration,
    call: &'a Call,
}

pub fn answer(dns: &mut Dns, host: &str, provider: &DnsProvider, now: Duration, call: &Call) -> Answer {
    if call.credential() != provider.token {
        return web::json(403, json!({"errors": [{"message": "the credential is not valid"}]}));
    }
    let (mut account, method, path) = (Account { dns, host, provider, now, call }, &*call.method, call.path());
    match (provider.provider, &path[..]) {
        (DnsDialect::Cloudflare, ["client", "v4", "zones", rest @ ..]) => account.cloudflare(method, rest),
        (DnsDialect::Route53, ["2013-04-01", rest @ ..]) => account.route53(method, rest),
        (DnsDialect::DigitalOcean, ["v2", "domains", rest @ ..]) => {
            account.by_name("name", "domain_records", method, rest)
        }
        (DnsDialect::Vultr, ["v2", "domains", rest @ ..]) => account.by_name("domain", "records", method, rest),
        (DnsDialect::Civo, ["v2", "dns", rest @ ..]) => account.by_id("name", "value", |all| all, method, rest),
        (DnsDialect::Linode, ["v4", "domains", rest @ ..]) => {
            account.by_id("domain", "target", |all| json!({"data": all}), method, rest)
        }
        (DnsDialect::Google, ["dns", "v1", "projects", _, "managedZones", rest @ ..]) => account.google(method, rest),
        (DnsDialect::Azure, ["subscriptions", _, "resourceGroups", _, "providers", _, "dnsZones", rest @ ..]) => {
            account.azure(method, rest)
        }
        _ => None,
    }
}

fn absent() -> Answer {
    web::json(404, json!({"message": "not found"}))
}

impl<'a> Account<'a> {
    /// Each with its id.
    fn zones(&self) -> impl Iterator<Item = (String, &'a str)> + use<'a> {
        self.provider.zones.iter().zip(1..).map(|(zone, number)| (format!("{number}0"), zone.as_str()))
    }

    fn zone(&self, id: &str) -> Option<&'a str> {
        self.zones().find(|(own, _)| own == id).map(|(_, zone)| zone)
    }

    fn has_zone(&self, name: &str) -> bool {
        self.zones().any(|(_, zone)| zone == name)
    }

    fn records(&self, zone: &str) -> Vec<&Record> {
        let below = format!(".{zone}");
        self.dns.records.iter().filter(|record| record.provider == self.host && record.name.ends_with(&below)).collect()
    }

    fn listed(&self, zone: &str, value_field: &str) -> Value {
        let shown =
            |record: &Record| json!({"id": record.id, "type": "TXT", "name": record.name, value_field: record.value});
        self.records(zone).into_iter().map(shown).collect()
    }

    fn add(&mut self, name: &str, value: &str) -> Answer {
        let spreads_in = self.provider.spreads_in.map_or(SPREADS_IN, |period| period.0);
        self.dns.last_id += 1;
        self.dns.records.push(Record {
            id: self.dns.last_id,
            provider: self.host.into(),
            name: name.trim_end_matches('.').into(),
            value: value.trim_matches('"').into(),
            resolves_from: if self.provider.delegated == Some(false) { Duration::MAX } else { self.now + spreads_in },
        });
        web::json(200, json!({"id": self.dns.last_id}))
    }

    /// `key` is a record's id or its name.
    fn remove(&mut self, key: &str) -> Answer {
        let is_it = |record: &mut Record| {
            record.provider == self.host && (record.id.to_string() == key || record.name == key.trim_end_matches('.'))
        };
        match self.dns.records.extract_if(.., is_it).count() {
            0 => absent(),
            _ => web::json(200, json!({})),
        }
    }

    fn cloudflare(&mut self, method: &str, path: &[&str]) -> Answer {
        let call = self.call;
        let result = match (method, path) {
            ("GET", []) => {
                let named = self.zones().filter(|(_, zone)| call.query("name").is_none_or(|name| name == *zone));
                named.map(|(id, name)| json!({"id": id, "name": name, "status": "active"})).collect()
            }
            ("GET", [zone, "dns_records"]) => self.listed(self.zone(zone)?, "content"),
            ("POST", [_, "dns_records"]) => return self.add(call.field("/name")?, call.field("/content")?),
            ("DELETE", [_, "dns_records", id]) => return self.remove(id),
            _ => return None,
        };
        web::json(200, json!({"success": true, "errors": [], "result": result}))
    }

    fn route53(&mut self, method: &str, path: &[&str]) -> Answer {
        match (method, path) {
            ("GET", ["hostedzonesbyname"]) => {
                let shown =
                    |(id, name)| format!("<HostedZone><Id>/hostedzone/{id}</Id><Name>{name}.</Name></HostedZone>");
                let zones: String = self.zones().map(shown).collect();
                web::xml(200, "ListHostedZonesByNameResponse", &format!("<HostedZones>{zones}</HostedZones>"))
            }
            ("GET", ["hostedzone", zone, "rrset"]) => {
                let shown = |Record { name, value, .. }: &Record| {
                    let (name, value) = (name.replace('*', "\\052"), format!("<Value>&quot;{value}&quot;</Value>"));
                    let values = format!("<ResourceRecords><ResourceRecord>{value}</ResourceRecord></ResourceRecords>");
                    format!("<ResourceRecordSet><Name>{name}.</Name><Type>TXT</Type>{values}</ResourceRecordSet>")
                };
                let sets: String = self.records(self.zone(zone)?).into_iter().map(shown).collect();
                web::xml(
                    200,
                    "ListResourceRecordSetsResponse",
                    &format!("<ResourceRecordSets>{sets}</ResourceRecordSets>"),
                )
            }
            ("POST", ["hostedzone", _, "rrset"]) => {
                let body = str::from_utf8(&self.call.body).ok()?;
                let field = |name: &str| between(body, &format!("<{name}>"), "<");
                self.remove(field("Name")?);
                if field("Action")? != "DELETE" {
                    self.add(field("Name")?, field("Value")?);
                }
                web::xml(200, "ChangeResourceRecordSetsResponse", "<ChangeInfo><Status>PENDING</Status></ChangeInfo>")
            }
            _ => None,
        }
    }

    /// DigitalOcean and Vultr, where a zone's name is its id.
    fn by_name(&mut self, zone_field: &str, list: &str, method: &str, path: &[&str]) -> Answer {
        match (method, path) {
            (_, [zone, ..]) if !self.has_zone(zone) => absent(),
            ("GET", [zone]) => web::json(200, json!({"domain": {zone_field: zone}})),
            ("GET", [zone, "records"]) => web::json(200, json!({list: self.listed(zone, "data")})),
            ("POST", [zone, "records"]) => self.add_below(zone, "data"),
            ("DELETE", [_, "records", id]) => self.remove(id),
            _ => None,
        }
    }

    /// Civo and Linode.
    fn by_id(
        &mut self,
        zone_field: &str,
        value_field: &str,
        page: fn(Value) -> Value,
        method: &str,
        path: &[&str],
    ) -> Answer {
        match (method, path) {
            ("GET", []) => {
                web::json(200, page(self.zones().map(|(id, name)| json!({"id": id, zone_field: name})).collect()))
            }
            ("GET", [zone, "records"]) => web::json(200, page(self.listed(self.zone(zone)?, value_field))),
            ("POST", [zone, "records"]) => self.add_below(self.zone(zone)?, value_field),
            ("DELETE", [_, "records", id]) => self.remove(id),
            _ => None,
        }
    }

    fn add_below(&mut self, zone: &str, value_field: &str) -> Answer {
        let call = self.call;
        self.add(&format!("{}.{zone}", call.field("/name")?), call.json[value_field].as_str()?)
    }

    fn show(&self, zone: &str, name: &str, shown: impl Fn(&Record) -> Value) -> Answer {
        let found = self.records(zone).into_iter().find(|record| record.name == name.trim_end_matches('.'));
        found.map_or_else(absent, |record| web::json(200, shown(record)))
    }

    fn google(&mut self, method: &str, path: &[&str]) -> Answer {
        let call = self.call;
        match (method, path) {
            ("GET", []) => {
                let shown = |(id, name)| json!({"name": id, "dnsName": format!("{name}."), "visibility": "public"});
                web::json(200, json!({"managedZones": self.zones().map(shown).collect::<Value>()}))
            }
            ("GET", [zone, "rrsets", name, "TXT"]) => self.show(
                self.zone(zone)?,
                name,
                |record| json!({"name": name, "rrdatas": [format!("{:?}", record.value)]}),
            ),
            ("POST", [_, "rrsets"]) => self.add(call.field("/name")?, call.field("/rrdatas/0")?),
            ("DELETE", [_, "rrsets", name, "TXT"]) => self.remove(name),
            _ => None,
        }
    }

    fn azure(&mut self, method: &str, path: &[&str]) -> Answer {
        let call = self.call;
        match (method, path) {
            (_, [zone, ..]) if !self.has_zone(zone) => absent(),
            ("GET", [zone]) => web::json(200, json!({"name": zone})),
            ("GET", [zone, "TXT", name]) => self.show(
                zone,
                &format!("{name}.{zone}"),
                |record| json!({"name": name, "properties": {"TXTRecords": [{"value": [record.value]}]}}),
            ),
            ("PUT", [zone, "TXT", name]) => {
                self.add(&format!("{name}.{zone}"), call.field("/properties/TXTRecords/0/value/0")?)
            }
            ("DELETE", [zone, "TXT", name]) => self.remove(&format!("{name}.{zone}")),
            _ => None,
        }
    }
}
