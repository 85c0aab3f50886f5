//! `dns`, against CoreDNS and against answers shaped as the providers' references give them.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wiremock::{
    Mock, MockServer, Request, ResponseTemplate,
    matchers::{body_string_contains, header_regex, method, path, query_param},
};

use crate::{Folder, bootstrap, bootstrapping, cloudflare, finish, servers::Server};

fn proving(api: &MockServer, resolver: &Server, timeout: &str) -> [Value; 1] {
    let resolver = format!("127.0.0.1:{}", resolver.port);
    let dns = json!({
        "provider": "cloudflare", "zone": "Example.test.", "token": cloudflare::TOKEN, "url": api.uri(),
        "resolver": resolver
    });
    [json!({"timeout": timeout, "dns": dns})]
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs coredns"]
async fn only_our_own_value_from_the_resolver_is_proof() {
    let (live, elsewhere, folder) = (Server::coredns(), Server::coredns(), Folder::with(&[]));
    crate::servers::write_zone(&elsewhere.zone_file(), &[("*.example.test".into(), "parked".into())]);
    let (api, records) = cloudflare::start(live.zone_file()).await;
    let creations =
        async || api.received_requests().await.unwrap().iter().filter(|request| request.method == "POST").count();
    for _ in 0..2 {
        bootstrap(&folder, &proving(&api, &elsewhere, "1s")).assert(1, &["does not resolve"]);
        assert!(records.lock().is_empty());
    }
    for _ in 0..2 {
        bootstrap(&folder, &proving(&api, &live, "60s")).assert(0, &[]);
        assert!(records.lock().is_empty());
        assert_eq!(creations().await, 3);
    }
}

#[tokio::test]
async fn route53_is_signed_waited_for_when_it_throttles_and_asked_about_the_public_zone() {
    let api = MockServer::start().await;
    let xml =
        |code, text: &str| ResponseTemplate::new(code).set_body_string(format!("<?xml version=\"1.0\"?>\n{text}"));
    let zone = |id, name, private| {
        format!(
            "<HostedZone><Id>/hostedzone/{id}</Id><Name>{name}</Name><Config><PrivateZone>{private}</PrivateZone></Config></HostedZone>"
        )
    };
    let zones = [
        zone("ZPRIVATE", "example.test.", true),
        zone("ZPUBLIC", "example.test.", false),
        zone("ZNEXT", "other.test.", false),
    ];
    let zones = format!(
        "<ListHostedZonesByNameResponse><HostedZones>{}</HostedZones></ListHostedZonesByNameResponse>",
        zones.join("\n")
    );
    let error = |code, words| {
        format!("<ErrorResponse><Error><Code>{code}</Code><Message>{words}</Message></Error></ErrorResponse>")
    };
    let signed = || {
        Mock::given(header_regex(
            "authorization",
            r"^AWS4-HMAC-SHA256 Credential=AKID/\d{8}/us-east-1/route53/aws4_request",
        ))
    };
    let none = "<ListResourceRecordSetsResponse><ResourceRecordSets/></ListResourceRecordSetsResponse>";
    let mocks = [
        signed().respond_with(xml(400, &error("Throttling", "Rate exceeded"))).up_to_n_times(1),
        signed().and(query_param("dnsname", "example.test")).respond_with(xml(200, &zones)),
        signed().and(method("GET")).and(path("/hostedzone/ZPUBLIC/rrset")).respond_with(xml(200, none)),
        signed()
            .and(path("/hostedzone/ZPUBLIC/rrset/"))
            .and(body_string_contains("<Action>UPSERT</Action><ResourceRecordSet><Name>*.kubesquall-"))
            .respond_with(xml(403, &error("AccessDenied", "&quot;bot&quot; may not"))),
    ];
    for mock in mocks {
        mock.expect(1).mount(&api).await;
    }
    let dns = json!({
        "provider": "route53", "zone": "example.test", "access-key": "AKID", "secret-key": "secret", "url": api.uri(),
        "resolver": "127.0.0.1:1"
    });
    finish(&mut bootstrapping(&Folder::with(&[]), &[json!({"dns": dns})], ""))
        .assert(1, &["service-refuses", "\"bot\" may not"]);
}

#[tokio::test]
async fn a_record_on_a_later_page_is_found_and_not_made_again() {
    let (api, folder) = (MockServer::start().await, Folder::with(&[]));
    let (made, answer) = (Arc::new(Mutex::new(Value::Null)), |body| ResponseTemplate::new(200).set_body_json(body));
    let (record, listed) = (made.clone(), made.clone());
    let create = move |request: &Request| {
        *record.lock() = request.body_json().unwrap();
        record.lock()["id"] = json!("r1");
        // It is made, and the answer says otherwise.
        ResponseTemplate::new(500)
    };
    let last_page = move |_: &Request| answer(json!({"records": [*listed.lock()], "meta": {"links": {"next": ""}}}));
    let first_page = json!({"records": [{"id": "r0", "data": "theirs"}], "meta": {"links": {"next": "a=="}}});
    let mocks = [
        Mock::given(path("/domains/example.test")).respond_with(answer(json!({"domain": {"domain": "example.test"}}))),
        Mock::given(method("POST")).respond_with(create).expect(1),
        Mock::given(method("DELETE"))
            .and(path("/domains/example.test/records/r1"))
            .respond_with(answer(json!({})))
            .expect(1),
        Mock::given(query_param("cursor", "a==")).respond_with(last_page),
        Mock::given(method("GET")).respond_with(answer(first_page)),
    ];
    for mock in mocks {
        mock.mount(&api).await;
    }
    let dns =
        json!({"provider": "vultr", "zone": "example.test", "token": "t", "url": api.uri(), "resolver": "127.0.0.1:1"});
    finish(&mut bootstrapping(&folder, &[json!({"dns": dns})], "--policy '{retry-limit: 1s}'"))
        .assert(1, &["cannot ask the resolver"]);
}
