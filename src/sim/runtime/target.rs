//! Which container a request to a pod's kubelet is about.

use http::Uri;

use super::Container;
use crate::{
    request::query_value,
    sim::{
        resource::{Key, PODS},
        status::{Result, Status},
        world::World,
    },
};

impl World {
    /// The container that a request names, or the pod's only one. There is none while the pod has no node.
    pub(super) fn container(&self, key: &Key, uri: &Uri) -> Result<Option<&Container>> {
        let pod = self.store.find(key).ok_or_else(|| Status::not_found(PODS, &key.name))?;
        let (inits, mains) = (pod["spec"]["initContainers"].items(), pod["spec"]["containers"].items());
        let names: Vec<&str> = inits.iter().chain(mains).map(|container| container["name"].str()).collect();
        let asked = query_value(uri, "container").filter(|name| !name.is_empty());
        let name = match (&asked, mains) {
            (Some(name), _) if names.contains(&name.as_str()) => name,
            (Some(name), _) => {
                return Err(Status::bad_request(format!("container {name} is not valid for pod {}", key.name)));
            }
            (None, [only]) => only["name"].str(),
            (None, _) => {
                let (pod, names) = (&key.name, names.join(" "));
                return Err(Status::bad_request(format!(
                    "a container name must be specified for pod {pod}, choose one of: [{names}]"
                )));
            }
        };
        if pod["spec"]["nodeName"].is_null() {
            return Ok(None);
        }
        let sandbox = self
            .runtime
            .sandboxes
            .get(key)
            .ok_or_else(|| Status::not_modelled("the containers of a pod that no kubelet has run"))?;
        Ok(sandbox.containers.iter().find(|container| container.name == name))
    }
}
