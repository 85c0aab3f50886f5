//! A pod's volumes, and how containers mount them.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    environment,
    remote_volume::{self, Holder},
};
use crate::sim::{
    json::{Json, Str},
    kinds::{
        syntax,
        validation::{field::Field, metadata, storage},
    },
    quantity::Quantity,
};

/// The sound volumes of a pod, by name.
pub type Volumes = BTreeMap<Str, Json>;

/// Each source in the order that it is looked for, with the members that it cannot do without.
const SOURCES: &[(&str, &[&str])] = &[
    ("emptyDir", &[]),
    ("hostPath", &["path"]),
    ("gitRepo", &["repository"]),
    ("gcePersistentDisk", &["pdName"]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("secret", &["secretName"]),
    ("nfs", &["server", "path"]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("glusterfs", &["endpoints", "path"]),
    ("flocker", &[]),
    ("persistentVolumeClaim", &["claimName"]),
    ("rbd", &["monitors", "image"]),
    ("cinder", &["volumeID"]),
    ("cephfs", &["monitors"]),
    ("quobyte", &[]),
    ("downwardAPI", &[]),
    ("fc", &[]),
    ("flexVolume", &["driver"]),
    ("configMap", &["name"]),
    ("azureFile", &["secretName", "shareName"]),
    ("vsphereVolume", &["volumePath"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("storageos", &["volumeName"]),
    ("projected", &[]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("local", &["path"]),
    ("csi", &[]),
    ("ephemeral", &["volumeClaimTemplate"]),
];

pub fn volumes(spec: Field) -> Volumes {
    let mut sound = Volumes::new();
    for volume in spec.each("volumes") {
        let (before, name) = (volume.errors_so_far(), volume.at("name"));
        source(volume, Holder::Pod);
        name.must_be(syntax::dns_label);
        if sound.contains_key(name.str()) {
            name.duplicate();
        }
        if volume.errors_so_far() == before {
            sound.insert(name.str().into(), volume.value.clone());
        }
    }
    sound
}

/// The one source of a pod's volume or of a PersistentVolume.
pub fn source(volume: Field, holder: Holder) {
    let mut present = SOURCES.iter().filter(|(kind, _)| !volume[*kind].is_null());
    let Some((kind, needed)) = present.next() else { return volume.required("must specify a volume type") };
    let source = if *kind == "gcePersistentDisk" { volume.at(kind).called("persistentDisk") } else { volume.at(kind) };
    source.needs(needed);
    file_mode(source.at("defaultMode"));
    match *kind {
        "emptyDir" => source.at("sizeLimit").forbidden_if(
            Quantity::of(&source["sizeLimit"]).is_negative(),
            "SizeLimit field must be a valid resource quantity",
        ),
        "hostPath" if !source["path"].str().is_empty() => {
            no_backsteps(source.at("path"));
            let types =
                ["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];
            source.at("type").one_of(&types);
        }
        "local" => no_backsteps(source.at("path")),
        "gitRepo" => descending_path(source.at("directory")),
        "nfs" => source.at("path").invalid_if(!source["path"].str().starts_with('/'), "must be an absolute path"),
        "secret" | "configMap" => source.each("items").for_each(key_to_path),
        "downwardAPI" => source["items"].items().iter().for_each(|file| downward_file(source.holding(file))),
        "projected" => projected(source),
        "ephemeral" => source.if_some("volumeClaimTemplate", claim_template),
        _ => remote_volume::source(kind, source, holder),
    }
    for (other, needed) in present {
        if *other == "flexVolume" && holder == Holder::PersistentVolume {
            // Kubernetes forgets to count it.
            volume.at(other).needs(needed);
            continue;
        }
        let spelled = match *other {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            other => other,
        };
        volume.at(spelled).forbidden("may not specify more than 1 volume type");
    }
}

fn claim_template(template: Field) {
    metadata::of_template(template.at("metadata"));
    storage::claim_spec(template.at("spec"));
}

fn file_mode(mode: Field) {
    mode.within(0..=0o777, "must be a number between 0 and 0777 (octal), both inclusive");
}

fn no_backsteps(path: Field) {
    path.invalid_if(path.str().split('/').any(|part| part == ".."), "must not contain '..'");
}

pub fn descending_path(path: Field) {
    path.invalid_if(path.str().starts_with('/'), "must be a relative path");
    no_backsteps(path);
}

/// Names that start with two dots are the kubelet's own.
fn unreserved_path(path: Field) {
    descending_path(path);
    path.invalid_if(path.str().starts_with("..") && !path.str().starts_with("../"), "must not start with '..'");
}

fn key_to_path(item: Field) {
    item.needs(&["key", "path"]);
    unreserved_path(item.at("path"));
    file_mode(item.at("mode"));
}

fn downward_file(file: Field) {
    file.needed("path");
    unreserved_path(file.at("path"));
    match (file.some("fieldRef"), file.some("resourceFieldRef")) {
        (Some(reference), other) => {
            environment::pod_field(reference, environment::FOR_FILES);
            if other.is_some() {
                file.invalid_as("resource", "fieldRef and resourceFieldRef can not be specified simultaneously");
            }
        }
        (None, Some(reference)) if reference.needed("containerName").is_some() => {
            environment::container_resource(reference)
        }
        (None, Some(_)) => {}
        (None, None) => file.required("one of fieldRef and resourceFieldRef is required"),
    }
    file_mode(file.at("mode"));
}

fn projected(projected: Field) {
    let mut paths = BTreeSet::new();
    for source in projected.each("sources") {
        for kind in ["secret", "configMap", "downwardAPI"] {
            let Some(files) = source.some(kind) else { continue };
            let named = if kind == "downwardAPI" { None } else { files.needed("name") };
            for item in files.each("items") {
                if kind == "downwardAPI" {
                    downward_file(files.holding(&item))
                } else {
                    key_to_path(item)
                }
                let path = &item["path"];
                if !path.str().is_empty() && !paths.insert(Str::from(path.str())) {
                    let shown =
                        if kind == "downwardAPI" { path.str() } else { named.map_or("", |name| name.value.str()) };
                    projected.invalid_as(shown, "conflicting duplicate paths");
                }
            }
        }
        if let Some(token) = source.some("serviceAccountToken") {
            token.at("expirationSeconds").within(600.., "may not specify a duration less than 10 minutes");
            token.at("expirationSeconds").within(..=1 << 32, "may not specify a duration larger than 2^32 seconds");
            projected.at("path").required_if(token["path"].str().is_empty(), "");
            unreserved_path(projected.at("path").holding(&token["path"]));
        }
        source.forbidden_if(source.entries().count() > 1, "may not specify more than 1 volume type per source");
    }
}

pub fn mounts(container: Field, volumes: &Volumes) {
    let has = |list: &str, member: &str, value: &Json| container[list].items().iter().any(|it| it[member] == *value);
    let mut paths = BTreeSet::new();
    for mount in container.each("volumeMounts") {
        let (name, path, list) = (mount.at("name"), mount.at("mountPath"), mount.unindexed());
        mount.needed("name");
        if !volumes.contains_key(name.str()) {
            name.not_found();
        }
        mount.needed("mountPath");
        path.invalid_if(!paths.insert(Str::from(path.str())), "must be unique");
        name.invalid_if(has("volumeDevices", "name", &name), "must not already exist in volumeDevices");
        path.invalid_if(has("volumeDevices", "devicePath", &path), "must not already exist as a path in volumeDevices");
        descending_path(list.at("subPath"));
        let both = !mount["subPath"].is_null() && !mount["subPathExpr"].is_null();
        mount.at("subPathExpr").invalid_if(both, "subPathExpr and subPath are mutually exclusive");
        descending_path(list.at("subPathExpr"));
        let propagation = list.at("mountPropagation");
        propagation.may_be_one_of(&["Bidirectional", "HostToContainer", "None"]);
        propagation.forbidden_if(
            *propagation == "Bidirectional" && !container["securityContext"]["privileged"].is_true(),
            "Bidirectional mount propagation is available only to privileged containers",
        );
        let recursive = list.at("recursiveReadOnly");
        recursive.may_be_one_of(&["Disabled", "Enabled", "IfPossible"]);
        if matches!(recursive.str(), "Enabled" | "IfPossible") {
            recursive.forbidden_if(!mount["readOnly"].is_true(), "may only be specified when readOnly is true");
            let detail = "may only be specified when mountPropagation is None or not specified";
            recursive.forbidden_if(!matches!(propagation.str(), "" | "None"), detail);
        }
    }
    let (mut names, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for device in container.each("volumeDevices") {
        let (name, path) = (device.at("name"), device.at("devicePath"));
        device.needed("name");
        name.invalid_if(!names.insert(Str::from(name.str())), "must be unique");
        match volumes.get(name.str()) {
            Some(volume) => name.invalid_if(
                volume["persistentVolumeClaim"].is_null() && volume["ephemeral"].is_null(),
                "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
            ),
            None => name.not_found(),
        }
        device.needed("devicePath");
        path.invalid_if(!paths.insert(Str::from(path.str())), "must be unique");
        path.invalid_if(path.str().split('/').any(|part| part == ".."), "can not contain backsteps ('..')");
        name.invalid_if(has("volumeMounts", "name", &name), "must not already exist in volumeMounts");
        path.invalid_if(has("volumeMounts", "mountPath", &path), "must not already exist as a path in volumeMounts");
    }
}
