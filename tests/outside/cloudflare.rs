//! Cloudflare's API for the zone `example.test`, whose records go into a zone file.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers::header};

use super::servers::write_zone;

pub const TOKEN: &str = "the-dns-token";

/// Also gives the records that it holds.
pub async fn start(zone_file: PathBuf) -> (MockServer, Arc<Mutex<Vec<Value>>>) {
    let (server, held) = (MockServer::start().await, Arc::<Mutex<Vec<Value>>>::default());
    let records = held.clone();
    let answer = move |request: &Request| {
        let mut records = records.lock();
        let result = match (request.method.as_str(), request.url.path()) {
            ("GET", "/zones") => json!([{"id": "z1", "name": "example.test", "status": "active"}]),
            ("GET", "/zones/z1/dns_records") => json!(*records),
            ("POST", "/zones/z1/dns_records") => {
                let mut record: Value = request.body_json().unwrap();
                record["id"] = json!(format!("r{}", records.len()));
                records.push(record.clone());
                record
            }
            ("DELETE", path) => {
                records.retain(|record| {
                    Some(record["id"].as_str().unwrap()) != path.strip_prefix("/zones/z1/dns_records/")
                });
                json!({})
            }
            _ => return ResponseTemplate::new(404),
        };
        let text = |record: &Value, field: &str| record[field].as_str().unwrap().to_owned();
        let lines: Vec<_> = records.iter().map(|record| (text(record, "name"), text(record, "content"))).collect();
        write_zone(&zone_file, &lines);
        ResponseTemplate::new(200).set_body_json(json!({"success": true, "errors": [], "result": result}))
    };
    Mock::given(header("authorization", format!("Bearer {TOKEN}"))).respond_with(answer).mount(&server).await;
    (server, held)
}
