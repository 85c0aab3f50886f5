//! What is in the cluster before the subject starts.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;

use crate::{
    cluster::{Builder, Cluster},
    fault::{
        admin::{self, text},
        object::is_ready,
    },
    image::Image,
    outside::Outside,
};

/// What is there beforehand.
#[derive(Clone, Debug)]
pub struct Given {
    /// Objects, which are applied and given time to come up.
    pub objects: Vec<Value>,
    /// What images do, by pattern.
    pub images: BTreeMap<String, Image>,
    /// The services and programs around the cluster.
    pub outside: Outside,
    /// Whether the simulator may guess what other images do.
    pub assume: bool,
}

impl Given {
    /// Tells a cluster that is being set up about the images, and about what is around it.
    pub fn describe(&self, builder: Builder) -> Builder {
        let builder = builder.outside(self.outside.clone());
        // The latest rule wins, and a longer pattern is the more particular.
        let mut images: Vec<_> = self.images.iter().collect();
        images.sort_by_key(|(pattern, _)| pattern.len());
        images
            .into_iter()
            .fold(builder.assume(self.assume), |builder, (pattern, image)| builder.image(pattern, image.clone()))
    }

    /// Puts the objects into `cluster`. Those that never turn ready are left as they are: that may be the point.
    pub async fn stage(&self, cluster: &Cluster) -> Result<(), String> {
        let rank = |object: &&Value| match text(&object["kind"]) {
            "Namespace" | "CustomResourceDefinition" => 0,
            "APIService" | "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => 2,
            _ => 1,
        };
        let mut objects: Vec<&Value> = self.objects.iter().collect();
        objects.sort_by_key(rank);
        for batch in objects.chunk_by(|left, right| rank(left) == rank(right)) {
            let mut paths = Vec::new();
            for object in batch {
                let name = format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]));
                paths.push(put(cluster, object).await.map_err(|error| format!("given {name} was refused: {error}"))?);
            }
            // A real API server's caches, and the simulator's controllers, are quick to make a start.
            let patience = Duration::from_secs(if cluster.is_hurried() { 1 } else { 20 });
            let settled = async {
                for path in &paths {
                    let has_settled = |object: &Value| {
                        is_ready(object) || (rank(&object) == 2 && object["status"]["conditions"].is_array())
                    };
                    cluster.admin().settle(path, |object| object.is_none_or(has_settled)).await?;
                }
                Ok::<_, admin::Error>(())
            };
            tokio::time::timeout(patience, settled).await.unwrap_or(Ok(())).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

async fn put(cluster: &Cluster, object: &Value) -> Result<String, admin::Error> {
    let admin = cluster.admin();
    let path = admin.path_of(object).await?;
    admin.apply_at(&path, object).await?;
    if object["kind"] == "Namespace" {
        admin.settle(&format!("{path}/serviceaccounts/default"), |account| account.is_some()).await?;
    }
    Ok(path)
}
