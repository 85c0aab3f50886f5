//! The real machine.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    process::Stdio,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::{io::AsyncWriteExt, net::TcpStream, process::Command};

use super::{Connections, Host, Lock, Output, Program};
use crate::{input, trace::Event, wire::Socket};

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

    fn listen(&self) -> BoxFuture<'_, io::Result<(u16, Connections)>> {
        Box::pin(async {
            let listener = tokio::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, 0)).await?;
            let port = listener.local_addr()?.port();
            let connections = futures::stream::unfold(listener, |listener| async {
                let socket = loop {
                    match listener.accept().await {
                        Ok((socket, _)) => break socket,
                        // Such as too many open files, which passes.
                        Err(_) => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
                    }
                };
                // It is only slower without.
                let _ = socket.set_nodelay(true);
                Some((Box::new(socket) as Box<dyn Socket>, listener))
            });
            Ok((port, Box::pin(connections) as Connections))
        })
    }

    fn run<'a>(&'a self, program: &'a Program) -> BoxFuture<'a, io::Result<Output>> {
        Box::pin(async move {
            let mut command = Command::new(&program.command);
            let stdin = if program.stdin.is_empty() { Stdio::null() } else { Stdio::piped() };
            command.args(&program.args).envs(program.env.iter().cloned()).stdin(stdin).kill_on_drop(true);
            if let Some(folder) = &program.folder {
                command.current_dir(folder);
            }
            let mut warden = warden();
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            if let Some((pipe, id)) = warden.as_mut().and_then(|warden| warden.stdin.as_mut()).zip(child.id()) {
                let _ = pipe.write_all(format!("{id}\n").as_bytes()).await;
            }
            let stdin = child.stdin.take();
            let feed = async move {
                // A program may end without reading it all, and its exit code says how that went.
                if let Some(mut stdin) = stdin {
                    let _ = stdin.write_all(&program.stdin).await;
                }
            };
            let output = futures::future::join(feed, child.wait_with_output()).await.1?;
            // Told nothing, it might see its pipe close before it is killed.
            if let Some(pipe) = warden.as_mut().and_then(|warden| warden.stdin.as_mut()) {
                let _ = pipe.write_all(b"ended\n").await;
            }
            Ok(Output { code: output.status.code(), stdout: output.stdout, stderr: output.stderr })
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut piped = self.piped.lock();
        if let Some(content) = piped.get(path) {
            return Ok(content.clone());
        }
        let file = input::open(path)?;
        let content = input::read_all(&file)?;
        if !file.metadata()?.is_file() {
            piped.insert(path.to_owned(), content.clone());
        }
        Ok(content)
    }

    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()> {
        put(path, content, if executable { 0o777 } else { 0o666 }, 0o777)
    }

    fn write_private(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        put(path, content, 0o600, 0o700)
    }

    fn append(&self, path: &Path, content: &[u8], durably: bool) -> io::Result<()> {
        let mut file = File::options().append(true).open(path)?;
        file.write_all(content)?;
        if durably { file.sync_data() } else { Ok(()) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
            let entry = entry?;
            files
                .extend(entry.path().strip_prefix(folder).ok().filter(|_| entry.file_type().is_file()).map(Into::into));
        }
        Ok(files)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let remove =
            |found: fs::Metadata| if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        match path.symlink_metadata().and_then(remove) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    fn lock(&self, path: &Path) -> io::Result<Lock> {
        make_folder_of(path, 0o700)?;
        let file = File::options().create(true).append(true).mode(0o600).open(path)?;
        file.try_lock()?;
        Ok(Box::new(Locked(file)))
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

/// A shell that kills a child if this process dies first. An orphan would work on beside the next run, and the kernel
/// offers no way to ask for this from safe code.
fn warden() -> Option<tokio::process::Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"read -r child || exit; read -r _ || kill -KILL "$child""#]).env_clear().kill_on_drop(true);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

/// A child that is being started shares the file for a moment, so closing it would not be enough.
struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn put(path: &Path, content: &[u8], mode: u32, folder_mode: u32) -> io::Result<()> {
    let (folder, permissions) = (make_folder_of(path, folder_mode)?, Permissions::from_mode(mode));
    let mut file = tempfile::Builder::new().prefix(".kubesquall-").permissions(permissions).tempfile_in(&folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(folder)?.sync_all()
}

/// A new folder outlasts a power cut only once the one above it is synced.
fn make_folder_of(path: &Path, mode: u32) -> io::Result<PathBuf> {
    let folder = std::path::absolute(path)?.parent().ok_or(io::ErrorKind::IsADirectory)?.to_owned();
    let missing = folder.ancestors().take_while(|above| !above.exists()).count();
    DirBuilder::new().recursive(true).mode(mode).create(&folder)?;
    folder.ancestors().skip(1).take(missing).try_for_each(|above| File::open(above)?.sync_all())?;
    Ok(folder)
}
