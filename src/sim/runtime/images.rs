//! Which description applies to a container's image.

use std::sync::{Arc, LazyLock};

use crate::{
    image::{self, Image},
    sim::{json::Json, status::Status, world::World},
    trace::Event,
};

/// The image of the cluster's own DNS server, which needs no description.
pub const CLUSTER_DNS_IMAGE: &str = "example.test/coredns:1.12.1";

static SOUND: LazyLock<Arc<Image>> = LazyLock::new(Arc::default);

/// Says what some images do.
#[derive(Clone, Debug, Default)]
pub struct ImageRule {
    /// See [`crate::image::matches`].
    pub image: String,
    /// Only for pods in this namespace.
    pub namespace: Option<String>,
    /// Only for pods whose name begins with this.
    pub pod: Option<String>,
    /// What they do.
    pub behaviour: Image,
}

struct Entry {
    id: u64,
    rule: ImageRule,
    /// The rule's behaviour, for every container that runs by it to share.
    behaviour: Arc<Image>,
    used: Box<dyn Fn(&str) + Send>,
}

/// The rules in force, oldest first.
#[derive(Default)]
pub struct Rules {
    entries: Vec<Entry>,
    added: u64,
}

impl Rules {
    pub fn add(&mut self, mut rule: ImageRule, used: Box<dyn Fn(&str) + Send>) -> u64 {
        self.added += 1;
        let behaviour = Arc::new(std::mem::take(&mut rule.behaviour));
        self.entries.push(Entry { id: self.added, rule, behaviour, used });
        self.added
    }

    pub fn remove(&mut self, id: u64) {
        self.entries.retain(|entry| entry.id != id);
    }

    fn find(&self, pod: &Json, image: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|Entry { rule, .. }| {
            rule.namespace.as_ref().is_none_or(|namespace| namespace == pod.namespace())
                && rule.pod.as_ref().is_none_or(|prefix| pod.name().starts_with(prefix))
                && image::matches(&rule.image, image)
        })
    }

    /// What the image would do if it started now.
    pub fn peek(&self, pod: &Json, image: &str) -> &Image {
        self.find(pod, image).map_or(&SOUND, |entry| &entry.behaviour)
    }
}

impl World {
    /// What an image does in a container that starts now. `ends` says whether the container is meant to.
    pub fn behaviour(&mut self, pod: &Json, image: &str, ends: bool) -> Arc<Image> {
        if let Some(entry) = self.runtime.rules.find(pod, image) {
            (entry.used)(image);
            return entry.behaviour.clone();
        }
        if image != CLUSTER_DNS_IMAGE {
            self.record_once(match (self.config.assume, ends) {
                (true, true) => Event::Assumption { detail: format!("image {image} runs to completion") },
                (true, false) => Event::Assumption { detail: format!("image {image} starts and stays healthy") },
                (false, _) => Event::Gap { detail: Status::not_modelled(&format!("what image {image} does")).message },
            });
        }
        SOUND.clone()
    }
}
