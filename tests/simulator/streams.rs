//! Logs and exec.

use futures::AsyncReadExt as _;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{AttachParams, LogParams};
use kubesquall::{Image, image::Reply, period::Period};
use serde_json::json;
use tokio::io::AsyncReadExt as _;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_followed_log_ends_with_its_container() {
    let image = Image { logs: vec!["working".into()], exits_after: Some(Period::seconds(60)), ..Image::default() };
    let cluster = cluster_where(image).await;
    run_pod(&cluster, "app", json!({"restartPolicy": "Never"})).await;
    wait(1).await;
    let (follow, mut text) = (LogParams { follow: true, ..LogParams::default() }, String::new());
    let pods = api::<Pod>(&cluster);
    Box::pin(pods.log_stream("app", &follow).await.unwrap()).read_to_string(&mut text).await.unwrap();
    assert_eq!((text.as_str(), cluster.clock().elapsed().as_secs()), ("working\n", 60));
}

#[tokio::test(start_paused = true)]
async fn the_previous_log_is_that_of_the_crash() {
    let cluster = cluster_where(Image { logs: vec!["dying".into()], ..Image::exiting(1) }).await;
    run_pod(&cluster, "app", json!({})).await;
    wait(1).await;
    cluster.describe_image(APP, Image { logs: vec!["well".into()], ..Image::default() }).await.unwrap();
    wait(2).await;
    let log = async |previous| {
        api::<Pod>(&cluster).logs("app", &LogParams { previous, ..LogParams::default() }).await.unwrap()
    };
    assert_eq!([log(true).await, log(false).await], ["dying\n", "well\n"]);
}

#[tokio::test(start_paused = true)]
async fn exec_gives_the_images_answer_or_a_gap() {
    let reply = Reply { stdout: "sealed\n".into(), stderr: String::new(), code: 2 };
    let cluster = cluster_where(Image { exec: [("vault status".into(), reply)].into(), ..Image::default() }).await;
    run_pod(&cluster, "app", json!({})).await;
    wait(1).await;
    let (pods, streams) = (api::<Pod>(&cluster), AttachParams::default());
    let mut process = pods.exec("app", ["vault", "status"], &streams).await.unwrap();
    let mut text = String::new();
    process.stdout().unwrap().read_to_string(&mut text).await.unwrap();
    let outcome = serde_json::to_value(process.take_status().unwrap().await).unwrap();
    assert_eq!((text.as_str(), &outcome["details"]["causes"][0]["message"]), ("sealed\n", &json!("2")));

    assert!(pods.exec("app", ["vault", "login", "hunter2"], &streams).await.is_err());
    let said = remarks(&cluster).concat();
    assert!(said.contains("does not list") && !said.contains("hunter2"), "{said}");
}
