//! One version of one resource.

use std::sync::OnceLock;

use crate::sim::{
    custom,
    json::{Json, Str, format_str, json},
    kinds,
    resource::{CRDS, EVENTS, Resource},
    schema::{Decoded, Link, Schema},
};

pub struct ResourceType {
    pub resource: Resource,
    /// Where its objects are kept: elsewhere only for the Events of `events.k8s.io`.
    pub stored: Resource,
    pub version: Str,
    pub api_version: Str,
    pub kind: Str,
    pub list_kind: Str,
    pub namespaced: bool,
    /// A custom resource may be stored in a version that is not served.
    pub served: bool,
    /// Its entries in an `APIResourceList`: its own, then those of its subresources.
    pub discovery: Vec<Json>,
    /// None for a built-in resource.
    pub definition: Option<Definition>,
    schema: OnceLock<Link>,
    blank: OnceLock<Json>,
}

/// What makes a custom resource.
pub struct Definition {
    /// As it was when its spec or its names last changed.
    pub crd: Json,
    /// Its entry in `spec.versions`.
    pub version: Json,
    pub behaviour: custom::Version,
}

/// The group and the version.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

impl ResourceType {
    fn new(api_version: &str, kind: &str, plural: &str) -> Self {
        let (group, version) = split_api_version(api_version);
        let resource = Resource::new(group, plural);
        Self {
            stored: if group == "events.k8s.io" { EVENTS } else { &resource }.clone(),
            resource,
            version: version.into(),
            api_version: api_version.into(),
            kind: kind.into(),
            list_kind: format_str!("{kind}List"),
            namespaced: true,
            served: true,
            discovery: Vec::new(),
            definition: None,
            schema: OnceLock::new(),
            blank: OnceLock::new(),
        }
    }

    /// A built-in kind that is sent to a subresource of this resource and never stored, such as a Scale.
    pub fn carrying(&self, api_version: &str, kind: &str) -> Self {
        Self { namespaced: self.namespaced, ..Self::new(api_version, kind, "") }
    }

    pub(super) fn built_in(list: &Json, entry: &Json) -> Self {
        let plural = entry["name"].str();
        let own =
            list["resources"].items().iter().filter(|other| other["name"].str().split('/').next() == Some(plural));
        Self {
            namespaced: entry["namespaced"].is_true(),
            discovery: own.cloned().collect(),
            ..Self::new(list["groupVersion"].str(), entry["kind"].str(), plural)
        }
    }

    pub(super) fn custom(crd: &Json, version: &Json) -> Self {
        let (spec, names) = (&crd["spec"], &crd["status"]["acceptedNames"]);
        let (plural, namespaced) = (spec["names"]["plural"].str(), spec["scope"] == "Namespaced");
        let verbs = json!(["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"]);
        let mut own = json!({"name": plural, "kind": &names["kind"], "namespaced": namespaced, "verbs": verbs});
        own.set("singularName", &names["singular"]);
        let subresource = |name: &str| {
            let (path, verbs) = (format!("{plural}/{name}"), json!(["get", "patch", "update"]));
            let mut entry = json!({"name": path, "kind": &names["kind"], "namespaced": namespaced, "singularName": "", "verbs": verbs});
            for (key, value) in [("group", "autoscaling"), ("version", "v1"), ("kind", "Scale")] {
                entry.set_or_remove(key, if name == "scale" { value.into() } else { entry[key].clone() });
            }
            version["subresources"].get(name).map(|_| entry)
        };
        own.set_or_remove("shortNames", &names["shortNames"]);
        own.set_or_remove("categories", &names["categories"]);
        let behaviour = custom::Version::new(crd, version);
        Self {
            list_kind: names["listKind"].str().into(),
            namespaced,
            served: version["served"].is_true(),
            discovery: [Some(own), subresource("status"), subresource("scale")].into_iter().flatten().collect(),
            definition: Some(Definition { crd: crd.clone(), version: version.clone(), behaviour }),
            ..Self::new(&format!("{}/{}", spec["group"].str(), version["name"].str()), names["kind"].str(), plural)
        }
    }

    pub fn custom_behaviour(&self) -> Option<&custom::Version> {
        self.definition.as_ref().map(|definition| &definition.behaviour)
    }

    pub fn is_custom(&self) -> bool {
        self.definition.is_some()
    }

    /// The discovery entry of a subresource or, given none, of the resource itself.
    pub fn entry(&self, subresource: &str) -> Option<&Json> {
        self.discovery.iter().find(|entry| entry["name"].str().split_once('/').unwrap_or_default().1 == subresource)
    }

    pub fn allows(&self, subresource: &str, verb: &str) -> bool {
        self.entry(subresource).is_some_and(|entry| entry["verbs"].items().iter().any(|allowed| allowed == verb))
    }

    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| match &self.definition {
            Some(definition) => Link::of_custom_resource(&definition.version["schema"]["openAPIV3Schema"]),
            None => Link::of_kind(&self.api_version, &self.kind).expect("the dump describes every kind that it lists"),
        })
    }

    /// An object with nothing set but its type.
    pub fn blank(&self) -> &Json {
        self.blank.get_or_init(|| self.typed(if self.is_custom() { Json::object() } else { self.schema().zero() }))
    }

    pub fn typed(&self, mut object: Json) -> Json {
        object.set("apiVersion", &self.api_version);
        object.set("kind", &self.kind);
        object
    }

    /// Reads a client's object and fills in its defaults. What it shares with `known` has been read before.
    pub fn decode(&self, object: &Json, known: &Json) -> Result<Decoded, String> {
        let Some(behaviour) = self.custom_behaviour() else {
            let mut decoded = self.schema().decode(object, known)?;
            self.default(&mut decoded.value);
            if self.api_version == "autoscaling/v1" {
                // Ownership is recorded after a trip through the stored version, which has more defaults.
                decoded.value = self.to_served(&self.to_internal(decoded.value));
            }
            return Ok(decoded);
        };
        let metadata = Link::object_meta().decode(&object["metadata"], &known["metadata"])?;
        let mut unknown: Vec<String> = metadata.unknown.iter().map(|path| format!("metadata.{path}")).collect();
        let mut value = object.clone();
        value.set("metadata", metadata.value);
        unknown.extend(behaviour.decode(&mut value)?);
        Ok(Decoded { value, unknown })
    }

    /// Fills in the defaults of a built-in kind.
    pub fn default(&self, object: &mut Json) {
        if self.resource == *CRDS {
            custom::definition::default(object)
        } else {
            kinds::default(&self.resource, object)
        }
    }

    /// The object as Go would give it back after storing it.
    pub fn tidy(&self, mut object: Json, known: &Json) -> Json {
        if !self.is_custom() {
            return self.schema().as_stored(&object, known);
        }
        object.set("metadata", Link::object_meta().as_stored(&object["metadata"], &known["metadata"]));
        object
    }

    /// The value that a field selector sees, or none if the resource cannot be selected by that field.
    pub fn selectable_field(&self, stored: &Json, field: &str) -> Option<Str> {
        match (field, self.custom_behaviour()) {
            ("metadata.name", _) => Some(stored.name().into()),
            ("metadata.namespace", _) if self.namespaced || self.selects_by_empty_namespace() => {
                Some(stored.namespace().into())
            }
            ("metadata.namespace", _) => None,
            (_, Some(behaviour)) => behaviour.selectable_field(stored, field),
            (_, None) => kinds::selectable_field(&self.resource, stored, field),
        }
    }
}
