//! The shipped Dockerfile and Indexed Job, on a real cluster.

use crate::program::Folder;

#[test]
#[ignore = "needs Docker, kind, helm and kubectl, and KIND_IMAGE as `scripts/test-gate --job` sets it"]
fn on_kind_the_shards_of_the_job_are_the_whole_run() {
    let folder = Folder::with(&[
        ("deploy/Dockerfile", include_str!("../../deploy/Dockerfile")),
        ("deploy/job.yaml", include_str!("../../deploy/job.yaml")),
    ]);
    folder.shell(include_str!("job.sh")).assert(0, &["gate: passed"]);
    assert_eq!(folder.json("merged.json")["runs"].as_array().unwrap().len(), 22);
    assert_eq!(folder.json("merged.json")["runs"], folder.json("whole.json")["runs"]);
}
