//! CustomResourceDefinitions themselves: defaults, strategy and validation.

use std::collections::BTreeSet;

use super::{
    extensions::check_kind,
    internal, keywords,
    rules::resolve_path,
    status::{APPROVAL, is_protected},
};
use crate::sim::{
    field_error::FieldError,
    json::{Json, json},
    kinds::{
        self, syntax,
        validation::{
            extension,
            field::{Field, check},
            metadata,
        },
    },
    write::Attempt,
};

/// What the API server moves from the versions up into the spec when all agree on it, which changes errors' paths.
const SHARED: [&str; 4] = ["schema", "subresources", "additionalPrinterColumns", "selectableFields"];

pub fn default(crd: &mut Json) {
    let spec = crd.at("spec");
    let kind = spec["names"]["kind"].str().to_owned();
    if !kind.is_empty() {
        spec.at("names").set_default("singular", kind.to_lowercase());
        spec.at("names").set_default("listKind", kind + "List");
    }
    spec.set_default("conversion", json!({"strategy": "None"}));
    if !spec["conversion"]["webhook"]["clientConfig"]["service"].is_null() {
        spec.at("conversion").at("webhook").at("clientConfig").at("service").set_default("port", 443);
    }
    if crd["status"]["storedVersions"].items().is_empty() {
        note_stored_version(crd);
    }
}

fn note_stored_version(crd: &mut Json) {
    let storage = crd["spec"]["versions"].items().iter().find(|version| version["storage"].is_true());
    if let Some(name) = storage.map(|version| version["name"].clone())
        && !crd["status"]["storedVersions"].items().contains(&name)
    {
        crd.at("status").at("storedVersions").items_mut().push(name);
    }
}

pub fn prepare(attempt: &Attempt, crd: &mut Json) {
    let Some(old) = attempt.old else {
        crd.set(
            "status",
            json!({"conditions": null, "acceptedNames": {"plural": "", "kind": ""}, "storedVersions": null}),
        );
        crd.at("metadata").set("generation", 1);
        return note_stored_version(crd);
    };
    if attempt.subresource == "status" {
        crd.set("spec", &old["spec"]);
        for key in ["generation", "labels", "annotations", "finalizers", "ownerReferences"] {
            crd.at("metadata").set_or_remove(key, &old["metadata"][key]);
        }
        return;
    }
    crd.set("status", &old["status"]);
    let generation = old["metadata"]["generation"].int() + i64::from(crd["spec"] != old["spec"]);
    crd.at("metadata").set("generation", generation);
    note_stored_version(crd);
}

pub fn validate(attempt: &mut Attempt, crd: &Json) -> Vec<FieldError> {
    let old = attempt.old.unwrap_or(&Json::Null);
    let mut errors = attempt.old.map(|old| update_errors(crd, old)).unwrap_or_default();
    errors.extend(check("", crd, |crd| {
        let (metadata, spec) = (crd.at("metadata"), crd.at("spec"));
        if old.is_null() {
            metadata::created(metadata, syntax::dns_subdomain);
            let expected = format!("{}.{}", spec["names"]["plural"].str(), spec["group"].str());
            let is_misnamed = !crd.name().is_empty() && crd.name() != expected;
            metadata.at("name").invalid_if(is_misnamed, r#"must be spec.names.plural+"."+spec.group"#);
        } else {
            metadata::updated(metadata, &old["metadata"]);
        }
        if *spec != old["spec"] {
            check_spec(spec);
            check_changes(spec, old);
        }
        check_names(crd.at("status.acceptedNames"));
        if attempt.subresource.is_empty() {
            check_stored_versions(crd.at("status.storedVersions"), spec["versions"].items());
            check_approval(metadata.at("annotations").key(APPROVAL), spec["group"].str(), old);
            let detail = "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead";
            spec.at("preserveUnknownFields").invalid_if(spec["preserveUnknownFields"].is_true(), detail); } }));
    if errors.is_empty() && crd["spec"] != old["spec"] {
        let known = unknown_formats(old);
        let new = unknown_formats(crd).into_iter().filter(|format| !known.contains(format));
        attempt.warnings.extend(new.map(|format| format!("unrecognized format {format:?}")));
    }
    errors
}

/// What is checked of any update before the kind's own validation, which repeats part of it.
pub(super) fn update_errors(object: &Json, old: &Json) -> Vec<FieldError> {
    [kinds::validate_metadata(object, syntax::path_segment), kinds::validate_metadata_update(object, old)].concat()
}

fn unknown_formats(crd: &Json) -> Vec<String> {
    let mut found = Vec::new();
    for version in crd["spec"]["versions"].items() {
        keywords::unknown_formats(&version["schema"]["openAPIV3Schema"], &mut found);
    }
    found
}

fn check_spec(spec: Field) {
    if let Some(group) = spec.needed("group") {
        spelled(group, syntax::dns_subdomain);
        let is_one_word = syntax::dns_subdomain(group.str()).is_empty() && !group.str().contains('.');
        group.invalid_if(is_one_word, "should be a domain with at least one dot");
    }
    spec.at("scope").must_be_one_of(&["Cluster", "Namespaced"]);
    for version in spec.each("versions") {
        version.at("schema.openAPIV3Schema").required_if(version["schema"]["openAPIV3Schema"].is_null(), "");
    }
    if spec["preserveUnknownFields"].is_true()
        && spec["versions"]
            .items()
            .iter()
            .any(|version| keywords::has(&version["schema"]["openAPIV3Schema"], "default"))
    {
        spec.at("preserveUnknownFields").invalid("must be false in order to use defaults in the schema");
    }
    let (mut own, mut shared) = (spec["versions"].clone(), Json::object());
    for key in SHARED
        .into_iter()
        .filter(|key| spec["versions"].items().iter().all(|version| version[*key] == spec["versions"][0][*key]))
    {
        shared.set_or_remove(key, &own[0][key]);
        if !own.is_null() {
            own.items_mut().iter_mut().for_each(|version| drop(version.remove(key)));
        }
    }
    let versions = spec.at("versions").holding(&own);
    let has_status = |version: &Json| !version["subresources"]["status"].is_null();
    for (version, whole) in versions.elements().zip(spec["versions"].items()) {
        spelled(version.at("name"), syntax::dns_1035_label);
        check_deprecation(version);
        check_parts(version, "schema", whole, has_status(whole));
    }
    let names: BTreeSet<&str> = own.items().iter().map(|version| version["name"].str()).collect();
    if names.len() < own.items().len() {
        versions.invalid_text(&internal::versions(&own), "must contain unique version names");
    }
    if own.items().iter().filter(|version| version["storage"].is_true()).count() != 1 {
        versions.invalid_text(&internal::versions(&own), "must have exactly one version marked as storage version");
    }
    if !own[0]["name"].str().is_empty() {
        spelled(spec.at("version").holding(&own[0]["name"]), syntax::dns_1035_label);
    }
    spec.at("names").needs(&["plural", "singular", "kind", "listKind"]);
    check_names(spec.at("names"));
    check_parts(
        spec.holding(&shared),
        "validation",
        &spec["versions"][0],
        spec["versions"].items().iter().any(has_status),
    );
    check_conversion(spec.at("conversion"));
}

/// Here all complaints about a name make one error.
fn spelled(field: Field, syntax: syntax::Syntax) {
    let complaints = syntax(field.str()).join(",");
    field.invalid_if(!complaints.is_empty(), &complaints);
}

fn check_names(names: Field) {
    ["plural", "singular"]
        .into_iter()
        .filter_map(|key| names.given(key))
        .for_each(|name| spelled(name, syntax::dns_1035_label));
    ["kind", "listKind"].into_iter().filter_map(|key| names.given(key)).for_each(|kind| check_kind(kind, kind.str()));
    names.each("shortNames").for_each(|name| spelled(name, syntax::dns_1035_label));
    let is_ambiguous = !names["kind"].str().is_empty() && names["kind"] == names["listKind"];
    names.at("listKind").invalid_if(is_ambiguous, "kind and listKind may not be the same");
    names.each("categories").for_each(|name| spelled(name, syntax::dns_1035_label));
}

fn check_deprecation(version: Field) {
    let Some(warning) = version.some("deprecationWarning") else { return };
    if !version["deprecated"].is_true() {
        return warning.invalid("can only be set for deprecated versions");
    }
    warning.invalid_if(warning.str().len() > 256, "must be <= 256 characters long");
    warning.invalid_if(warning.is_blank(), "must not be an empty string");
    if let Some(index) = warning.str().find(char::is_control) {
        warning.invalid(&format!(
            "must only contain printable UTF-8 characters; non-printable character found at index {index}"
        ));
    }
}

/// Checks those of the [`SHARED`] parts that `holder` has. `version` has them all.
fn check_parts(holder: Field, schema_name: &str, version: &Json, has_status: bool) {
    if let Some(schema) = holder.at("schema").called(schema_name).some("openAPIV3Schema") {
        keywords::check_schema(schema, has_status);
    }
    if let Some(scale) = holder.some("subresources.scale") {
        for (key, parts) in [
            ("specReplicasPath", &[".spec"][..]),
            ("statusReplicasPath", &[".status"]),
            ("labelSelectorPath", &[".spec", ".status"]),
        ] {
            let path = if parts.len() == 1 { scale.needed(key) } else { scale.given(key) };
            if let Some(path) = path.filter(|path| is_simple(*path)) {
                let is_inside = parts.iter().any(|part| path.str().starts_with(&format!("{part}.")));
                let either = if parts.len() == 1 { "" } else { "either " };
                path.invalid_if(!is_inside, &format!("should be a json path under {either}{}", parts.join(" or ")));
            }
        }
    }
    holder.each("additionalPrinterColumns").for_each(check_column);
    if let Some(fields) = holder.given("selectableFields") {
        check_selectable(fields, &version["schema"]["openAPIV3Schema"]);
    }
}

fn is_simple(path: Field) -> bool {
    path.invalid_if(!path.str().starts_with('.'), "must be a simple json path starting with .");
    path.str().starts_with('.')
}

fn check_column(column: Field) {
    column.needs(&["name"]);
    for (key, allowed) in [
        ("type", "boolean,date,integer,number,string"),
        ("format", "byte,date,date-time,double,float,int32,int64,password"),
    ] {
        let detail = format!("must be one of {allowed}");
        if let Some(given) = if key == "type" { column.needed_because(key, &detail) } else { column.given(key) } {
            given.invalid_if(!allowed.split(',').any(|one| *given == one), &detail);
        }
    }
    let path = column.at("jsonPath").called("JSONPath");
    path.required_if(path.is_blank(), "");
    if !path.is_blank() {
        is_simple(path);
    }
}

fn check_selectable(fields: Field, schema: &Json) {
    let mut seen = BTreeSet::new();
    for field in fields.elements() {
        let Some(path) = field.needed("jsonPath") else { continue };
        match resolve_path(path.str(), schema, false) {
            Err(why) => path.invalid(&format!("is an invalid path: {why}")),
            Ok((spelled, target)) => {
                path.invalid_if(spelled.split('.').next() == Some("metadata"), "must not point to fields in metadata");
                let detail = "must point to a field of type string, boolean or integer. Enum string fields and strings with formats are allowed.";
                path.invalid_if(!matches!(target["type"].str(), "string" | "boolean" | "integer"), detail);
                if !seen.insert(spelled) {
                    path.duplicate();
                }
            }
        }
    }
    if seen.len() > 8 {
        fields.report(FieldError::too_many(fields, seen.len(), 8));
    }
}

fn check_conversion(conversion: Field) {
    conversion.at("strategy").must_be_one_of(&["None", "Webhook"]);
    let client = conversion.at("webhook.clientConfig").called("webhookClientConfig");
    let versions = conversion.at("webhook.conversionReviewVersions").called("conversionReviewVersions");
    if conversion["strategy"] != "Webhook" {
        client.absent("should not be set when strategy is not set to Webhook");
        return versions.forbidden_if(!versions.is_blank(), "should not be set when strategy is not set to Webhook");
    }
    if client.is_null() {
        client.required("required when strategy is set to Webhook");
    } else {
        extension::client_config(client);
    }
    if versions.is_blank() { versions.required("") } else { extension::review_versions(versions) }
}

fn check_changes(spec: Field, old: &Json) {
    let fixed: &[&str] = match old {
        Json::Null => &[],
        _ if old.holds("Established") => &["scope", "names.kind", "group", "names.plural"],
        _ => &["group", "names.plural"],
    };
    for path in fixed {
        spec.at(path).immutable(spec.holding(&old["spec"]).at(path).value);
    }
}

fn check_stored_versions(stored: Field, versions: &[Json]) {
    if stored.is_blank() {
        return stored.invalid_as(stored.value, "must have at least one stored version");
    }
    for version in
        versions.iter().filter(|version| version["storage"].is_true() && !stored.items().contains(&version["name"]))
    {
        stored.invalid(&format!("must have the storage version {}", version["name"].str()));
    }
    for name in stored.elements().filter(|name| !versions.iter().any(|version| version["name"] == **name)) {
        let version = name.str();
        name.invalid(&format!(
            "missing from spec.versions; {version} was previously a storage version, and must remain in spec.versions \
             until a storage migration ensures no data remains persisted in {version} and removes {version} from \
             status.storedVersions"
        ));
    }
}

fn check_approval(citation: Field, group: &str, old: &Json) {
    const SEE: &str = "see https://github.com/kubernetes/enhancements/pull/1111";
    if !is_protected(group) || (!old.is_null() && old.annotations()[APPROVAL] == *citation) {
        return;
    }
    let is_url = citation.str().split_once("://").is_some_and(|(scheme, host)| !scheme.is_empty() && !host.is_empty());
    if citation.is_blank() {
        citation.required(&format!("protected groups must have approval annotation {APPROVAL:?}, {SEE}"));
    } else if !is_url && !citation.str().starts_with("unapproved") {
        citation.invalid(&format!(
            r#"protected groups must have approval annotation {APPROVAL:?} with either a URL or a reason starting with "unapproved", {SEE}"#
        ));
    }
}
