//! Claims, volumes, and the kinds of `storage.k8s.io`.

use super::{
    diff,
    field::{Field, IMMUTABLE, is_blank},
    metadata,
    pod::{placement, remote_volume::Holder, volume},
    resources,
};
use crate::sim::{
    json::Json,
    kinds::{
        edit::{restore, visit},
        syntax,
    },
    quantity::Quantity,
};

const ACCESS_MODES: &[&str] = &["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
const VOLUME_MODES: &[&str] = &["Block", "Filesystem"];
const POSITIVE: &str = "must be greater than zero";

fn access_modes(modes: Field) {
    modes.items().iter().for_each(|mode| modes.holding(mode).one_of(ACCESS_MODES));
    let has = |wanted: &[&str]| modes.items().iter().any(|mode| wanted.contains(&mode.str()));
    let (shared, exclusive) = ACCESS_MODES.split_at(3);
    modes.forbidden_if(has(exclusive) && has(shared), "may not use ReadWriteOncePod with other access modes");
}

pub fn claim_spec(spec: Field) {
    spec.needed_because("accessModes", "at least 1 access mode is required");
    metadata::selector(spec.at("selector"));
    access_modes(spec.at("accessModes"));
    let requests = spec.at("resources.requests").called("resources");
    let size = requests.key("storage");
    if size.is_null() {
        size.required("")
    } else {
        size.invalid_if(!Quantity::of(&size).is_positive(), POSITIVE)
    }
    spec.at("storageClassName").may_be(syntax::dns_subdomain);
    spec.at("volumeMode").may_be_one_of(VOLUME_MODES);
    let sources = ["dataSource", "dataSourceRef"].map(|member| spec.some(member));
    for source in sources.iter().flatten() {
        source.needs(&["name", "kind"]);
        let foreign = is_blank(&source["apiGroup"]) && source["kind"] != "PersistentVolumeClaim";
        source
            .inline("kind")
            .invalid_if(foreign, "must be 'PersistentVolumeClaim' when referencing the default apiGroup");
        source.at("apiGroup").may_be(syntax::dns_subdomain);
        source.at("namespace").may_be(syntax::dns_label);
    }
    if matches!(sources, [Some(source), Some(reference)] if source.value != reference.value) {
        spec.invalid_text("{}", "must match dataSourceRef");
    }
    spec.at("volumeAttributesClassName").may_be(syntax::dns_subdomain);
}

pub fn claim(claim: Field) {
    metadata::standard(claim, syntax::dns_subdomain);
    claim_spec(claim.at("spec"));
}

pub fn claim_update(object: Field, old: &Json) {
    const CLASS: &str = "volume.beta.kubernetes.io/storage-class";
    claim(object);
    metadata::standard_update(object, old);
    claim(object);
    let (spec, mut before) = (object.at("spec"), old["spec"].clone());
    if before["volumeName"].is_null() {
        restore(&mut before, &spec, &["volumeName"]);
    }
    object.at("metadata.annotations").key(CLASS).immutable(&old.annotations()[CLASS]);
    let mut rest = spec.value.clone();
    if before["storageClassName"].is_null() {
        rest.remove("storageClassName");
    }
    if object["status"]["phase"] == "Bound" {
        visit(&mut rest, "resources.requests", |requests| {
            restore(requests, &before["resources"]["requests"], &["storage"])
        });
        restore(&mut rest, &before, &["volumeAttributesClassName"]);
    }
    if without_empties(&rest) != without_empties(&before) {
        spec.forbidden(&format!(
            "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims\n{}",
            diff::between("PersistentVolumeClaimSpec", &before, &rest)
        ));
    }
    let size = spec.at("resources.requests.storage");
    let wanted = Quantity::of(&size);
    let shrunk = wanted < Quantity::of(&before["resources"]["requests"]["storage"]);
    size.forbidden_if(
        shrunk && wanted <= Quantity::of(&old["status"]["capacity"]["storage"]),
        "field can not be less than status.capacity",
    );
    spec.at("volumeMode").rooted("volumeMode").immutable(&before["volumeMode"]);
}

/// An empty list or map shows in the account of a change, but is not itself one.
fn without_empties(value: &Json) -> Json {
    let mut kept = value.clone();
    for (key, member) in value.entries().filter(|(_, member)| member.as_str().is_none()) {
        kept.set_or_remove(key, Some(without_empties(member)).filter(|member| key == "selector" || !is_blank(member)));
    }
    kept
}

pub fn claim_status(claim: Field, _old: &Json) {
    const STATES: [&str; 5] = [
        "ControllerResizeInProgress",
        "ControllerResizeInfeasible",
        "NodeResizeInProgress",
        "NodeResizeInfeasible",
        "NodeResizePending",
    ];
    let capacity = claim.at("status.capacity");
    capacity.entries().for_each(|(name, _)| size(capacity.key(name)));
    let (states, allocated) = (claim.at("status.allocatedResourceStatuses"), claim.at("status.allocatedResources"));
    for (name, state) in states.entries() {
        let name = Json::from(name);
        claimed_resource(states.holding(&name));
        if !STATES.contains(&state.str()) {
            states.holding(&name).unsupported(&STATES);
        }
    }
    for (name, _) in allocated.entries() {
        let before = allocated.errors_so_far();
        claimed_resource(allocated.holding(&name.into()));
        if allocated.errors_so_far() == before {
            size(allocated.key(name));
        }
    }
}

fn claimed_resource(name: Field) {
    if !syntax::qualified_name(name.str()).is_empty() {
        name.is(syntax::qualified_name);
    } else if !name.str().contains('/') {
        name.one_of(&["storage"]);
    }
}

fn size(size: Field) {
    if Quantity::of(&size).is_negative() {
        size.invalid_as(Quantity::of(&size).units(), "must be a valid resource quantity");
    }
}

pub fn persistent_volume(volume: Field) {
    metadata::standard(volume, syntax::dns_subdomain);
    let spec = volume.at("spec");
    spec.needed("accessModes");
    access_modes(spec.at("accessModes"));
    let capacity = spec.at("capacity");
    spec.needed("capacity");
    if capacity.get("storage").is_none() || capacity.entries().count() > 1 {
        capacity.unsupported_struct("", &["storage"]);
    }
    for (name, amount) in capacity.entries() {
        size(capacity.key(name));
        capacity.key(name).invalid_if(!Quantity::of(amount).is_positive(), POSITIVE);
    }
    let reclaim = spec.at("persistentVolumeReclaimPolicy");
    reclaim.one_of(&["Delete", "Recycle", "Retain"]);
    if let Some(affinity) = spec.some("nodeAffinity") {
        affinity
            .needed_because("required", "must specify required node constraints")
            .into_iter()
            .for_each(placement::node_selector);
    }
    volume::source(spec, Holder::PersistentVolume);
    let unplaced = !spec["local"].is_null() && spec["nodeAffinity"].is_null();
    spec.at("nodeAffinity").required_if(unplaced, "Local volume requires node affinity");
    reclaim.forbidden_if(
        *reclaim == "Recycle" && spec["hostPath"]["path"] == "/",
        "may not be 'recycle' for a hostPath mount of '/'",
    );
    spec.at("storageClassName").may_be(syntax::dns_subdomain);
    spec.at("volumeMode").may_be_one_of(VOLUME_MODES);
    if let Some(class) = spec.some("volumeAttributesClassName") {
        if class.is_blank() {
            class.required("an empty string is disallowed")
        } else {
            class.is(syntax::dns_subdomain)
        }
        spec.needed_because("csi", "has to be specified when using volumeAttributesClassName");
    }
}

pub fn persistent_volume_update(volume: Field, old: &Json) {
    persistent_volume(volume);
    persistent_volume(volume);
    let (spec, old) = (volume.at("spec"), &old["spec"]);
    let difference = diff::between("PersistentVolumeSource", old, &spec);
    let detail = format!("spec.persistentvolumesource is immutable after creation\n{difference}");
    spec.at("persistentvolumesource").forbidden_if(!difference.is_empty(), &detail);
    spec.at("volumeMode").rooted("volumeMode").immutable(&old["volumeMode"]);
    if old.get("nodeAffinity").is_some_and(|before| *before != spec["nodeAffinity"]) {
        let detail = "field is immutable, except for updating from beta label to GA";
        spec.at("nodeAffinity").rooted("nodeAffinity").invalid_struct("VolumeNodeAffinity", detail);
    }
}

fn provisioner(name: Field) {
    name.holding(&name.str().to_lowercase().into()).must_be(syntax::qualified_name);
}

pub fn driver_name(name: Field) {
    name.required_if(name.is_blank(), "");
    name.at_most_bytes(63);
    name.is(|name| syntax::dns_subdomain(&name.to_lowercase()));
}

fn parameters(parameters: Field) {
    if parameters.get("").is_some() {
        parameters.invalid_as("", "field can not be empty.");
    }
}

pub fn class(class: Field) {
    metadata::standard(class, syntax::dns_subdomain);
    provisioner(class.at("provisioner"));
    parameters(class.at("parameters"));
    class.given("reclaimPolicy").inspect(|policy| policy.one_of(&["Delete", "Retain"]));
    class.at("volumeBindingMode").one_of(&["Immediate", "WaitForFirstConsumer"]);
    for term in class.each("allowedTopologies") {
        let mut keys = Default::default();
        if term["matchLabelExpressions"].is_null() {
            term.at("matchLabelExpressions").duplicate();
        }
        for expression in term.each("matchLabelExpressions") {
            expression.needed("values");
            let mut values = Default::default();
            expression.each("values").for_each(|value| value.unique(&mut values));
            expression.at("key").is(syntax::qualified_name);
            expression.at("key").unique(&mut keys);
        }
    }
}

fn fixed(object: Field, old: &Json, members: &[&str]) {
    for member in members {
        object
            .at(member)
            .forbidden_if(object.at(member).differs(&old[*member]), &format!("updates to {member} are forbidden."));
    }
}

pub fn class_update(object: Field, old: &Json) {
    class(object);
    metadata::standard_update(object, old);
    fixed(object, old, &["parameters", "provisioner", "reclaimPolicy"]);
    object.at("volumeBindingMode").immutable(&old["volumeBindingMode"]);
}

pub fn attributes_class(class: Field) {
    metadata::standard(class, syntax::dns_subdomain);
    provisioner(class.at("driverName"));
    class.needed_because("parameters", "must contain at least one key/value pair").into_iter().for_each(parameters);
}

pub fn attributes_class_update(object: Field, old: &Json) {
    attributes_class(object);
    attributes_class(object);
    metadata::standard_update(object, old);
    fixed(object, old, &["driverName", "parameters"]);
}

pub fn driver(driver: Field) {
    metadata::standard(driver, syntax::dns_subdomain);
    driver_spec(driver.at("spec"));
}

fn driver_spec(spec: Field) {
    spec.at("fsGroupPolicy").may_be_one_of(&["File", "None", "ReadWriteOnceWithFSType"]);
    let mut audiences = Default::default();
    for token in spec.each("tokenRequests") {
        token.at("audience").unique(&mut audiences);
        token.at("expirationSeconds").may_be_within(600.., "may not specify a duration less than 10 minutes");
    }
    spec.each("volumeLifecycleModes").for_each(|mode| mode.unindexed().one_of(&["Persistent", "Ephemeral"]));
}

pub fn driver_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    driver_spec(object.at("spec"));
    object.at("spec.attachRequired").called("spec.attachedRequired").immutable(&old["spec"]["attachRequired"]);
    object.at("spec.volumeLifecycleModes").immutable(&old["spec"]["volumeLifecycleModes"]);
}

pub fn node_drivers(node: Field) {
    metadata::standard(node, syntax::dns_subdomain);
    node_drivers_spec(node.at("spec"));
}

pub fn node_drivers_spec(spec: Field) {
    let mut names = Default::default();
    for driver in spec.each("drivers") {
        driver_name(driver.at("name"));
        driver.needed("nodeID");
        driver.at("nodeID").invalid_if(driver["nodeID"].str().len() > 256, "must be 256 characters or less");
        driver.at("allocatable.count").not_negative();
        driver.at("name").unique(&mut names);
        let mut keys = Default::default();
        for key in driver["topologyKeys"].items().iter().map(|key| driver.holding(key)) {
            key.required_if(key.is_blank(), "");
            key.unique(&mut keys);
            key.is(syntax::qualified_name);
        }
    }
}

pub fn capacity(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    metadata::selector(object.at("nodeTopology"));
    object.at("storageClassName").is(syntax::dns_subdomain);
    resources::amount(object.at("capacity"), "storage");
}

pub fn capacity_update(object: Field, old: &Json) {
    capacity(object);
    metadata::standard_update(object, old);
    object.at("nodeTopology").immutable_struct("LabelSelector", &old["nodeTopology"]);
    object.at("storageClassName").immutable(&old["storageClassName"]);
}

pub fn attachment(attachment: Field) {
    attachment_spec(attachment);
    driver_name(attachment.at("spec.attacher"));
    attachment.if_some("spec.source.persistentVolumeName", |name| name.is(syntax::dns_subdomain));
}

fn attachment_spec(attachment: Field) {
    metadata::standard(attachment, syntax::dns_subdomain);
    let (spec, source) = (attachment.at("spec"), attachment.at("spec.source"));
    spec.needed("attacher");
    match source.entries().count() {
        0 => source.required("must specify exactly one of inlineVolumeSpec and persistentVolumeName"),
        1 => source
            .at("persistentVolumeName")
            .required_if(source["persistentVolumeName"] == "", "must specify non empty persistentVolumeName"),
        _ => source.forbidden("must specify exactly one of inlineVolumeSpec and persistentVolumeName"),
    }
    spec.at("nodeName").is(syntax::dns_subdomain);
}

pub fn attachment_update(object: Field, old: &Json) {
    attachment_spec(object);
    attachment_spec(object);
    if object["spec"] != old["spec"] {
        object.at("spec").invalid_struct("VolumeAttachmentSpec", IMMUTABLE);
    }
}
