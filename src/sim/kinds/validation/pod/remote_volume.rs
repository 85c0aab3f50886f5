//! The volume sources that name storage outside the cluster. A PersistentVolume's differ a little from a pod's.

use crate::sim::kinds::{
    syntax,
    validation::{field::Field, storage},
};

const REGISTRY: &str = "must be a host:port pair or multiple pairs separated by commas";

/// What holds the source.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Pod,
    PersistentVolume,
}

pub fn source(kind: &str, source: Field, holder: Holder) {
    let secret = || {
        let needed: &[&str] = if holder == Holder::Pod { &["name"] } else { &["name", "namespace"] };
        source.if_some("secretRef", |secret| secret.needs(needed));
    };
    match kind {
        "csi" => csi(source, holder),
        "iscsi" => iscsi(source, holder),
        "azureDisk" => azure_disk(source),
        "cinder" => secret(),
        "gcePersistentDisk" | "awsElasticBlockStore" => {
            source.at("partition").within(0..=255, "must be between 1 and 255, inclusive")
        }
        "azureFile" => source.at("secretNamespace").required_if(source["secretNamespace"] == "", ""),
        "glusterfs" => source.if_some("endpointsNamespace", |namespace| match namespace.str() {
            "" => namespace.invalid("if the endpointnamespace is set, it must be a valid namespace name"),
            _ => namespace.is(syntax::dns_label),
        }),
        "fc" => {
            let (targets, lun) = (source.at("targetWWNs"), source.at("lun"));
            let detail = "must specify either targetWWNs or wwids, but not both";
            targets.required_if(targets.is_null() && source["wwids"].is_null(), detail);
            let detail = "targetWWNs and wwids can not be specified simultaneously";
            targets.invalid_if(!targets.is_null() && !source["wwids"].is_null(), detail);
            if !targets.is_null() {
                lun.required_if(lun.is_null(), "lun is required if targetWWNs is specified");
                lun.within(0..=255, "must be between 0 and 255, inclusive");
            }
        }
        "flocker" => {
            source.required_if(source.is_blank(), "one of datasetName and datasetUUID is required");
            source.at("datasetName").invalid_if(source["datasetName"].str().contains('/'), "must not contain '/'");
        }
        "quobyte" => {
            match source.needed_because("registry", REGISTRY) {
                Some(_) if source["tenant"].str().len() > 64 => {
                    source.at("tenant").required("must be a UUID and may not exceed a length of 64 characters");
                }
                Some(list) => list.str().split(',').for_each(|pair| list.invalid_if(!pair.contains(':'), REGISTRY)),
                None => {}
            }
            source.needed("volume");
        }
        "storageos" => {
            ["volumeName", "volumeNamespace"].iter().for_each(|member| source.at(member).may_be(syntax::dns_label));
            secret();
        }
        _ => {}
    }
}

fn csi(source: Field, holder: Holder) {
    storage::driver_name(source.at("driver"));
    if holder == Holder::Pod {
        return source.if_some("nodePublishSecretRef", |secret| secret.needs(&["name"]));
    }
    source.needed("volumeHandle");
    let secrets =
        ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"];
    for secret in secrets.iter().filter_map(|member| source.some(member)) {
        secret.at("name").must_be(syntax::dns_subdomain);
        secret.at("namespace").must_be(syntax::dns_label);
    }
}

fn iscsi(source: Field, holder: Holder) {
    let qualified = |name: Field| {
        let known = ["iqn", "eui", "naa"].iter().any(|form| name.str().starts_with(form));
        let hint = if holder == Holder::Pod { " starting with iqn, eui, or naa" } else { "" };
        name.invalid_if(!known, &format!("must be valid format{hint}"));
    };
    source.given("iqn").into_iter().for_each(qualified);
    source.at("lun").within(0..=255, "must be between 0 and 255, inclusive");
    let authenticates = source["chapAuthDiscovery"].is_true() || source["chapAuthSession"].is_true();
    source.at("secretRef").required_if(authenticates && source["secretRef"].is_null(), "");
    source.some("secretRef").filter(|_| holder == Holder::PersistentVolume).inspect(|secret| secret.needs(&["name"]));
    source.if_some("initiatorName", |name| qualified(name.called("initiatorname")));
}

fn azure_disk(source: Field) {
    source.at("cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"]);
    source.at("kind").one_of(&["Dedicated", "Managed", "Shared"]);
    let (start, form) = match source["kind"].str() {
        "Managed" => (
            "/subscriptions/",
            "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}",
        ),
        _ => ("https://", "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"),
    };
    if !source["diskURI"].str().starts_with(start) {
        source.at("diskURI").unsupported(&[form]);
    }
}
