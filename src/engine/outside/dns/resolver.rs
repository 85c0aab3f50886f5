//! Asking a resolver for TXT records, over TCP.

use std::{fmt, net::Ipv6Addr, path::Path, time::Duration};

use simple_dns::{CLASS, Name, Packet, PacketFlag, Question, RCODE, TYPE, rdata::RData};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::timeout,
};

use crate::{
    cause::Cause,
    engine::problem::{Problem, Result},
    host::Host,
    period::Period,
    wire::BoxError,
};

const PORT: u16 = 53;

pub struct Resolver {
    host: String,
    port: u16,
}

impl Resolver {
    pub fn at(address: &str) -> std::result::Result<Self, &'static str> {
        let (host, port) = match address.rsplit_once(':').filter(|_| address.parse::<Ipv6Addr>().is_err()) {
            Some((host, port)) => (host, port.parse().map_err(|_| "expected a `resolver` as HOST or HOST:PORT")?),
            None => (address, PORT),
        };
        Ok(Self { host: host.trim_matches(['[', ']']).into(), port })
    }

    /// The machine's first. With none configured, the C library asks the machine itself too.
    pub fn usual(host: &dyn Host) -> Self {
        let settings = host.read(Path::new("/etc/resolv.conf")).unwrap_or_default();
        let settings = String::from_utf8_lossy(&settings);
        let first = settings.lines().find_map(|line| line.strip_prefix("nameserver")?.split_whitespace().next());
        Self { host: first.unwrap_or("127.0.0.1").into(), port: PORT }
    }

    /// The answer's code, and the text of each record.
    pub async fn texts(&self, host: &dyn Host, name: &str, deadline: Duration) -> Result<(RCODE, Vec<String>)> {
        let why = match timeout(deadline, self.ask(host, name)).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("timed out after {}", Period(deadline)),
        };
        Err(Problem::passing(Cause::ServiceUnavailable, format!("cannot ask the resolver {self}: {why}"))
            .advising("Check that it answers over TCP, or give the step another `resolver`."))
    }

    async fn ask(&self, host: &dyn Host, name: &str) -> std::result::Result<(RCODE, Vec<String>), BoxError> {
        let mut query = Packet::new_query((host.random() * f64::from(u16::MAX)) as u16);
        query.set_flags(PacketFlag::RECURSION_DESIRED);
        query.questions.push(Question::new(Name::new(name)?, TYPE::TXT.into(), CLASS::IN.into(), false));
        let query = query.build_bytes_vec()?;
        let mut socket = host.connect(&self.host, self.port).await?;
        socket.write_all(&[&(query.len() as u16).to_be_bytes()[..], &query].concat()).await?;
        let mut reply = vec![0; socket.read_u16().await?.into()];
        socket.read_exact(&mut reply).await?;
        let reply = Packet::parse(&reply)?;
        let texts = reply.answers.iter().filter_map(|record| match &record.rdata {
            RData::TXT(text) => String::try_from(text.clone()).ok(),
            _ => None,
        });
        Ok((reply.rcode(), texts.collect()))
    }
}

impl fmt::Display for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}
