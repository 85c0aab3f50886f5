//! `http`, on the real machine.

use serde_json::json;
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{body_json, header, method},
};

use crate::{Folder, bootstrap, destroy};

#[tokio::test]
async fn a_call_is_made_once_and_undone_once_and_its_token_goes_nowhere_else() {
    let (server, other, folder) = (MockServer::start().await, MockServer::start().await, Folder::with(&[]));
    let call = |verb| Mock::given(method(verb)).and(header("authorization", "Bearer the-token"));
    call("POST").respond_with(ResponseTemplate::new(503)).up_to_n_times(1).mount(&server).await;
    call("POST")
        .and(body_json(json!({"name": "a\"b"})))
        .respond_with(ResponseTemplate::new(201))
        .expect(1)
        .mount(&server)
        .await;
    call("DELETE").respond_with(ResponseTemplate::new(204)).expect(1).mount(&server).await;
    Mock::given(method("GET")).respond_with(ResponseTemplate::new(200)).expect(2).mount(&other).await;
    let http = json!({
        "url": server.uri(), "token": "the-token", "json": {"name": "a\"b"}, "healthy": other.uri(),
        "undo": {"url": server.uri()}
    });
    for run in [bootstrap, bootstrap, destroy] {
        run(&folder, &[json!({"http": http})]).assert(0, &[]);
    }
    assert!(
        other.received_requests().await.unwrap().iter().all(|request| !request.headers.contains_key("authorization"))
    );
}

#[tokio::test]
async fn a_post_that_may_have_been_carried_out_is_not_repeated() {
    let server = MockServer::start().await;
    Mock::given(method("POST")).respond_with(ResponseTemplate::new(504)).expect(1).mount(&server).await;
    bootstrap(&Folder::with(&[]), &[json!({"http": {"url": server.uri()}})]).assert(1, &["reply-lost"]);
}

#[tokio::test]
async fn what_was_there_already_is_neither_made_nor_undone() {
    let (server, folder) = (MockServer::start().await, Folder::with(&[]));
    Mock::given(method("GET")).respond_with(ResponseTemplate::new(200)).mount(&server).await;
    let steps =
        [json!({"http": {"url": server.uri(), "unless": {"url": server.uri()}, "undo": {"url": server.uri()}}})];
    bootstrap(&folder, &steps).assert(0, &[]);
    destroy(&folder, &steps).assert(0, &[]);
    assert_eq!(server.received_requests().await.unwrap().len(), 1);
}
