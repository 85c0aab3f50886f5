//! Fixtures for [rstest](https://docs.rs/rstest), with the `rstest` feature.
//!
//! ```
//! use kubesquall::{Cluster, fixtures::cluster};
//!
//! #[rstest::rstest]
//! #[tokio::test(start_paused = true)]
//! async fn a_new_cluster_has_seen_no_request(#[future(awt)] cluster: Cluster) {
//!     assert!(cluster.trace().requests().is_empty());
//! }
//! ```

use rstest::fixture;

use crate::{Cluster, cloud::Cloud};

/// A private simulated cluster. `#[with("aws")]` picks a cloud, and `#[with("aws", 7)]` a seed too.
#[fixture]
pub async fn cluster(#[default("generic")] cloud: &str, #[default(0)] seed: u64) -> Cluster {
    let cloud = Cloud::named(cloud).unwrap_or_else(|message| panic!("{message}"));
    Cluster::builder().cloud(cloud).seed(seed).start().await.expect("the OS gives randomness")
}

/// A client of a private simulated cluster, for tests that need nothing else of it.
#[fixture]
pub async fn client(#[future(awt)] cluster: Cluster) -> kube::Client {
    cluster.client()
}
