//! `git-host`, against answers shaped as GitHub's and GitLab's references give them.

use rstest::rstest;
use serde_json::{Value, json};
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{body_partial_json, header, method, path, query_param},
};

use crate::{Folder, bootstrap, read, saving};

const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA";

fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

async fn host(answers: Vec<(&str, ResponseTemplate)>) -> MockServer {
    let server = MockServer::start().await;
    for (at, answer) in answers {
        Mock::given(method("GET"))
            .and(path(at))
            .and(header("authorization", "Bearer the-token"))
            .respond_with(answer)
            .mount(&server)
            .await;
    }
    server
}

async fn github(repository: ResponseTemplate) -> MockServer {
    let user = ok(json!({"login": "bot", "id": 1})).insert_header("x-oauth-scopes", "admin:org, repo");
    host(vec![
        ("/api/v3/user", user),
        ("/api/v3/orgs/acme", ok(json!({"id": 7}))),
        ("/api/v3/repos/acme/gitops", repository),
    ])
    .await
}

fn checking(server: &MockServer, mut settings: Value) -> Value {
    let usual = json!({
        "provider": "github", "url": server.uri(), "token": "the-token\n", "owner": "acme", "repositories": "gitops",
        "teams": "admins"
    });
    for (key, value) in usual.as_object().unwrap() {
        settings.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    json!({"git-host": settings})
}

#[rstest]
#[case::absent(ResponseTemplate::new(404), json!({"scopes": ["read:org", "repo:status"]}), 0, "")]
#[case::renamed(ResponseTemplate::new(301), json!({}), 0, "")]
#[case::hidden(
    ResponseTemplate::new(403).set_body_json(json!({"message": "SAML enforcement"})), json!({}), 1, "SAML enforcement"
)]
#[case::theirs(ok(json!({"id": 3, "name": "GitOps", "description": null})), json!({}), 1, "leftover")]
#[case::marked(
    ok(json!({"id": 3, "name": "gitops", "description": "made for shop"})), json!({"mark": "for shop"}), 0, ""
)]
#[case::marked_for_another(
    ok(json!({"id": 3, "name": "gitops", "description": "for shop2"})), json!({"mark": "for shop"}), 1, "leftover"
)]
#[case::scopes(ResponseTemplate::new(404), json!({"scopes": ["repo", "workflow"]}), 1, "lacks these scopes: workflow")]
#[case::owner(ResponseTemplate::new(404), json!({"owner": "acne"}), 1, "no organisation `acne`")]
#[tokio::test]
async fn github_is_understood(
    #[case] repository: ResponseTemplate,
    #[case] settings: Value,
    #[case] code: i32,
    #[case] says: &str,
) {
    let server = github(repository).await;
    bootstrap(&Folder::with(&[]), &[checking(&server, settings)]).assert(code, &[says]);
}

#[tokio::test]
async fn githubs_rate_limit_is_waited_out_and_a_key_on_a_later_page_is_found() {
    let server = github(ResponseTemplate::new(404)).await;
    let limited = ResponseTemplate::new(403).insert_header("x-ratelimit-remaining", "0");
    Mock::given(path("/api/v3/user"))
        .respond_with(limited)
        .with_priority(1)
        .up_to_n_times(1)
        .expect(1)
        .mount(&server)
        .await;
    for (page, keys) in
        [("1", json!([{"id": 1, "key": "ssh-rsa other"}])), ("2", json!([{"id": 2, "key": KEY}])), ("3", json!([]))]
    {
        Mock::given(path("/api/v3/user/keys"))
            .and(query_param("page", page))
            .respond_with(ok(keys))
            .mount(&server)
            .await;
    }
    bootstrap(&Folder::with(&[]), &[checking(&server, json!({"key": format!("{KEY} bot")}))]).assert(0, &[]);
}

#[rstest]
#[case(ResponseTemplate::new(404), ResponseTemplate::new(201), 0, "")]
#[case(ok(json!({"id": 9, "path": "admins", "description": ""})), ResponseTemplate::new(201), 1, "team http")]
#[case(
    ResponseTemplate::new(404),
    ResponseTemplate::new(400).set_body_json(json!({"message": {"fingerprint": ["has already been taken"]}})), 1,
    "already been taken"
)]
#[tokio::test]
async fn gitlab_is_understood(
    #[case] team: ResponseTemplate,
    #[case] added: ResponseTemplate,
    #[case] code: i32,
    #[case] says: &str,
) {
    let answers = vec![
        ("/api/v4/user", ok(json!({"id": 1, "username": "bot"}))),
        ("/api/v4/personal_access_tokens/self", ok(json!({"scopes": ["api"]}))),
        ("/api/v4/groups/top%2Facme", ok(json!({"id": 7}))),
        ("/api/v4/groups/top%2Facme%2Fadmins", team),
        ("/api/v4/user/keys", ok(json!([]))),
    ];
    let (server, folder) = (host(answers).await, Folder::with(&[]));
    Mock::given(path("/api/v4/user/keys"))
        .and(body_partial_json(json!({"key": KEY})))
        .respond_with(added)
        .mount(&server)
        .await;
    let settings = json!({"provider": "gitlab", "owner": "top/acme", "scopes": "write_repository", "key": KEY});
    bootstrap(&folder, &[checking(&server, settings), saving("${steps.s0.user} ${steps.s0.owner-id}", "said")])
        .assert(code, &[says]);
    assert!(code != 0 || read(&folder, "said") == "bot 7");
}
