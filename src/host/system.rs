//! The real machine.

use std::{
    collections::BTreeMap,
    fs::{self, File, Permissions},
    io::{self, Read, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{net::TcpStream, process::Command};

use super::{Host, Output, Program};
use crate::{input::SIZE_LIMIT, trace::Event, wire::Socket};

/// The machine that this process runs on: the [`Host`] of production.
pub struct System {
    on_event: Box<dyn Fn(Event) + Send + Sync>,
    /// What came from pipes, such as `<(…)`, which can be read only once.
    piped: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
}

impl System {
    /// A host that hands progress to `on_event`.
    pub fn new(on_event: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { on_event: Box::new(on_event), piped: Mutex::default() }
    }
}

impl Host for System {
    #[expect(clippy::disallowed_methods, reason = "production runs on the wall clock")]
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn connect<'a>(&'a self, name: &'a str, port: u16) -> BoxFuture<'a, io::Result<Box<dyn Socket>>> {
        Box::pin(async move {
            let socket = TcpStream::connect((name, port)).await?;
            socket.set_nodelay(true)?;
            Ok(Box::new(socket) as Box<dyn Socket>)
        })
    }

    fn run<'a>(&'a self, program: &'a Program) -> BoxFuture<'a, io::Result<Output>> {
        Box::pin(async move {
            let mut command = Command::new(&program.command);
            command.args(&program.args).envs(program.env.iter().cloned()).stdin(Stdio::null()).kill_on_drop(true);
            if let Some(folder) = &program.folder {
                command.current_dir(folder);
            }
            let output = command.output().await?;
            Ok(Output { code: output.status.code(), stdout: output.stdout, stderr: output.stderr })
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut piped = self.piped.lock();
        if let Some(content) = piped.get(path) {
            return Ok(content.clone());
        }
        let (file, mut content) = (File::open(path)?, Vec::new());
        if (&file).take(SIZE_LIMIT as u64 + 1).read_to_end(&mut content)? > SIZE_LIMIT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if !file.metadata()?.is_file() {
            piped.insert(path.to_owned(), content.clone());
        }
        Ok(content)
    }

    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let permissions = Permissions::from_mode(if executable { 0o777 } else { 0o666 });
        let mut file = tempfile::Builder::new().prefix(".kubesquall-").permissions(permissions).tempfile_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        File::open(folder)?.sync_all()
    }

    fn is_executable(&self, path: &Path) -> bool {
        rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
    }

    fn authorities(&self) -> Vec<u8> {
        let found = rustls_native_certs::load_native_certs().certs;
        let encoded = found.iter().map(|certificate| BASE64_STANDARD.encode(certificate));
        encoded
            .flat_map(|body| format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n").into_bytes())
            .collect()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn random(&self) -> f64 {
        fastrand::f64()
    }

    fn fill_secret(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the operating system has a source of randomness");
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        tokio::spawn(task);
    }

    fn record(&self, event: Event) {
        (self.on_event)(event);
    }
}
