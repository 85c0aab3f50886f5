//! Requests for certificates, and their approval.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{field::Field, metadata};
use crate::sim::{json::Json, kinds::syntax};

const USAGES: &str = "any,cert sign,client auth,code signing,content commitment,crl sign,data encipherment,\
    decipher only,digital signature,email protection,encipher only,ipsec end system,ipsec tunnel,ipsec user,\
    key agreement,key encipherment,microsoft sgc,netscape sgc,ocsp signing,s/mime,server auth,signing,timestamping";
const VERDICTS: [&str; 3] = ["Approved", "Denied", "Failed"];

fn has_block(encoded: &Json, label: &str) -> bool {
    let pem = BASE64_STANDARD.decode(encoded.str()).unwrap_or_default();
    String::from_utf8_lossy(&pem).contains(&format!("-----BEGIN {label}-----"))
}

pub fn request(request: Field) {
    metadata::standard(request, |_| Vec::new());
    let spec = request.at("spec");
    if !has_block(&spec["request"], "CERTIFICATE REQUEST") {
        spec.at("request").invalid_as(&spec["request"], "PEM block type must be CERTIFICATE REQUEST");
    }
    spec.needed("usages");
    let mut seen = BTreeSet::new();
    for usage in spec.each("usages") {
        usage.one_of(&Vec::from_iter(USAGES.split(',')));
        usage.unique(&mut seen);
    }
    spec.needed("signerName").into_iter().for_each(signer);
    spec.at("expirationSeconds").may_be_within(600.., "may not specify a duration less than 600 seconds (10 minutes)");
    conditions(request.at("status.conditions"));
}

fn signer(name: Field) {
    if *name == "kubernetes.io/legacy-unknown" {
        return name.invalid("the legacy signerName is not allowed via this API version");
    }
    let Some((domain, path)) = name.str().split_once('/').filter(|(_, path)| !path.contains('/')) else {
        return name.invalid("must be a fully qualified domain and path of the form 'example.com/signer-name'");
    };
    let labels = |text: &str, form: syntax::Syntax| {
        let faulty = text.split('.').map(|label| (label, form(label))).find(|(_, complaints)| !complaints.is_empty());
        if let Some((label, complaints)) = faulty {
            complaints.iter().for_each(|why| name.invalid_as(text, &format!("validating label {label:?}: {why}")));
        }
    };
    labels(domain, syntax::dns_label);
    if !domain.contains('.') {
        name.invalid_as(domain, "should be a domain with at least two segments separated by dots");
    }
    labels(path, syntax::dns_subdomain);
}

fn conditions(conditions: Field) {
    let mut seen = BTreeSet::new();
    for condition in conditions.elements() {
        let kind = condition.at("type");
        kind.required_if(kind.is_blank(), "");
        let states: &[&str] = if VERDICTS.contains(&kind.str()) { &["True"] } else { &["False", "True", "Unknown"] };
        condition.at("status").must_be_one_of(states);
        let opposite = if *kind == "Approved" { "Denied" } else { "Approved" };
        if VERDICTS[..2].contains(&kind.str()) && seen.contains(opposite) {
            conditions.invalid_as(kind.value, "Approved and Denied conditions are mutually exclusive");
        }
        kind.unique(&mut seen);
    }
}

pub fn approval(object: Field, old: &Json) {
    request(object);
    for verdict in
        VERDICTS.iter().filter(|verdict| old.condition(verdict).is_some() && object.condition(verdict).is_none())
    {
        object.at("status.conditions").forbidden(&format!("updates may not remove a condition of type {verdict:?}"));
    }
}

pub fn status(object: Field, old: &Json) {
    approval(object, old);
    for verdict in &VERDICTS[..2] {
        let change = match (old.condition(verdict), object.condition(verdict)) {
            (None, Some(_)) => "add",
            (Some(before), Some(after)) if before != after => "modify",
            _ => continue,
        };
        object.at("status.conditions").forbidden(&format!("updates may not {change} a condition of type {verdict:?}"));
    }
    let (certificate, before) = (object.at("status.certificate"), &old["status"]["certificate"]);
    if !before.is_null() && certificate.differs(before) {
        certificate.forbidden("updates may not modify existing certificate content");
    } else if !certificate.is_blank() && !has_block(&certificate, "CERTIFICATE") {
        certificate.invalid_as("<certificate data>", "must contain at least one CERTIFICATE PEM block");
    }
}
