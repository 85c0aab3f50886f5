//! TXT records, and a caching resolver that answers for them over TCP.

mod providers;

use std::{collections::BTreeMap, time::Duration};

use simple_dns::{
    CLASS, Packet, RCODE, ResourceRecord,
    rdata::{RData, TXT},
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

pub use self::providers::answer;
use crate::{
    sim::Simulator,
    wire::{BoxError, Socket},
};

/// How long a resolver remembers that a name is missing. It is what Cloudflare's zones ask for.
const NEGATIVE_TTL: Duration = Duration::from_secs(1800);

#[derive(Default)]
pub struct Dns {
    pub records: Vec<Record>,
    last_id: u64,
    /// Names that were found missing, and until when they are taken to be.
    missing: BTreeMap<String, Duration>,
}

pub struct Record {
    id: u64,
    /// The provider's host.
    provider: String,
    /// In full, without the last dot.
    pub name: String,
    value: String,
    resolves_from: Duration,
}

impl Dns {
    fn resolve(&mut self, name: &str, now: Duration) -> Vec<String> {
        if self.missing.get(name).is_some_and(|until| now < *until) {
            return Vec::new();
        }
        let fits = |record: &&Record| {
            record.name == name || record.name.strip_prefix('*').is_some_and(|below| name.ends_with(below))
        };
        let found = self.records.iter().filter(fits).filter(|record| now >= record.resolves_from);
        let values: Vec<String> = found.map(|record| record.value.clone()).collect();
        if values.is_empty() {
            self.missing.insert(name.into(), now + NEGATIVE_TTL);
        }
        values
    }
}

/// Answers one question.
pub async fn serve_resolver(sim: &Simulator, mut socket: impl Socket) -> Result<(), BoxError> {
    let mut query = vec![0; socket.read_u16().await?.into()];
    socket.read_exact(&mut query).await?;
    let query = Packet::parse(&query)?;
    let name = query.questions.first().ok_or("no question")?.qname.clone();
    let values = sim.with(|world| world.services.dns.resolve(&name.to_string(), world.clock.elapsed()));
    let mut reply = query.into_reply();
    for value in &values {
        reply.answers.push(ResourceRecord::new(name.clone(), CLASS::IN, 60, RData::TXT(TXT::try_from(&**value)?)));
    }
    if values.is_empty() {
        *reply.rcode_mut() = RCODE::NameError;
    }
    let reply = reply.build_bytes_vec()?;
    Ok(socket.write_all(&[&(reply.len() as u16).to_be_bytes()[..], &reply].concat()).await?)
}
