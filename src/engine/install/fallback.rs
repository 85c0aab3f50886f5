//! Swapping an image that does not run for the one that the plan lists in its place.

use super::Install;
use crate::{
    cause::Cause,
    engine::{
        object::{Object, containers, pod_spec_pointer},
        problem::Problem,
    },
    image,
};

impl Install<'_> {
    /// Rewrites the objects if `problem` lies with an image that has a fallback, and says whether it did.
    pub(super) fn fall_back(&mut self, problem: &Problem, objects: &mut [Object]) -> bool {
        let is_the_images_fault = matches!(
            problem.cause,
            Cause::ContainerExit | Cause::WrongArchitecture | Cause::CommandNotFound | Cause::ImagePullFails
        );
        let Some(failed) = problem.image.as_deref().filter(|_| is_the_images_fault) else { return false };
        let by_pattern =
            || self.fallbacks.iter().find(|(pattern, _)| image::matches(pattern, failed)).map(|(_, fallback)| fallback);
        let untried = |fallback: &&String| *fallback != failed && !self.abandoned.contains(*fallback);
        let Some(fallback) = self.fallbacks.get(failed).or_else(by_pattern).filter(untried) else { return false };
        if !self.abandoned.insert(failed.to_owned()) {
            return false;
        }
        for object in objects {
            if containers(object.built_in_kind(), &object.value["spec"]).any(|container| container["image"] == failed) {
                *object = with_image(object, failed, fallback);
            }
        }
        self.step.note(&format!("used the fallback image {fallback} in place of {failed} ({problem})"));
        true
    }
}

fn with_image(object: &Object, old: &str, new: &str) -> Object {
    object.edited(|value| {
        for list in ["initContainers", "containers"] {
            let list = value.pointer_mut(&format!("/spec{}/{list}", pod_spec_pointer(object.built_in_kind())));
            let containers = list.and_then(|list| list.as_array_mut()).into_iter().flatten();
            containers
                .filter(|container| container["image"] == old)
                .for_each(|container| container["image"] = new.into());
        }
    })
}
