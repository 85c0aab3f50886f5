//! `bucket`, against MinIO.

use serde_json::{Value, json};

use crate::{
    Folder, bootstrap, destroy,
    servers::{ACCESS_KEY, SECRET_KEY, Server},
};

pub fn bucket(minio: &Server, name: &str, more: Value) -> Value {
    let mut step =
        json!({"bucket": {"name": name, "url": minio.url, "access-key": ACCESS_KEY, "secret-key": SECRET_KEY}});
    json_patch::merge(&mut step["bucket"], &more);
    step
}

#[test]
#[ignore = "needs minio"]
fn a_bucket_is_ours_only_if_we_made_it() {
    let (minio, folder, stranger) = (Server::minio(), Folder::with(&[]), Folder::with(&[]));
    let exists = |name: &str| minio.s3("GET", name, "").0 == 200;
    let ours = [bucket(&minio, "ours", json!({}))];
    for _ in 0..2 {
        bootstrap(&folder, &ours).assert(0, &[]);
    }
    bootstrap(&stranger, &ours).assert(1, &["leftover"]);
    destroy(&stranger, &ours).assert(0, &[]);
    bootstrap(&stranger, &[bucket(&minio, "ours", json!({"shared": true}))]).assert(0, &[]);
    bootstrap(&stranger, &[bucket(&minio, "ours", json!({"secret-key": "wrong"}))])
        .assert(1, &["service-refuses", "signature"]);

    minio.s3("PUT", "ours/a%20photo", "precious");
    let spared = destroy(&folder, &ours);
    spared.assert(0, &["still holds a photo"]);
    let mark = spared.stdout.split("`mark` is ").nth(1).and_then(|rest| rest.split_whitespace().next());
    let ours = [bucket(&minio, "ours", json!({"mark": mark}))];
    assert!(exists("ours"));
    minio.s3("PUT", "ours/a%20photo", r#"{"lineage": "a", "resources": []}"#);
    bootstrap(&folder, &ours).assert(0, &[]);
    destroy(&folder, &ours).assert(0, &[]);
    assert!(!exists("ours"));

    // A mark outlives the journal.
    for folder in [&folder, &stranger] {
        bootstrap(folder, &[bucket(&minio, "marked", json!({"mark": "for shop"}))]).assert(0, &[]);
    }
}
