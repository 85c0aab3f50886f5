//! The real services, each on a free loopback port and in a folder of its own. Each ends when it is dropped.

use std::{
    fs,
    net::TcpListener,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command},
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// MinIO's.
pub const ACCESS_KEY: &str = "admin";
pub const SECRET_KEY: &str = "the-secret-key";

/// The organisation in Gitea, and the user who owns it.
pub const OWNER: &str = "acme";
pub const USER: &str = "bot";

const NOBODY: u32 = 65534;

pub struct Server {
    process: Child,
    pub port: u16,
    pub url: String,
    /// Gitea's, for [`USER`].
    pub token: String,
    folder: TempDir,
}

fn program(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("needs {name} on PATH; see scripts/test-outside"))
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// The status, which is 0 if there was no answer, and the body.
pub fn curl(arguments: &[&str]) -> (u16, String) {
    let output = Command::new("curl").args(["-s", "--noproxy", "*", "-w", "\n%{http_code}"]).args(arguments).output();
    let said = String::from_utf8_lossy(&output.unwrap().stdout).into_owned();
    let (body, code) = said.rsplit_once('\n').unwrap();
    (code.parse().unwrap(), body.into())
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let came = (0..1200).any(|_| {
        holds() || {
            sleep(Duration::from_millis(100));
            false
        }
    });
    assert!(came, "gave up waiting for {what}");
}

/// A folder for `tofu init -plugin-dir`, of the providers that `scripts/install-services` installs.
pub fn provider_mirror() -> TempDir {
    let (mirror, plugins) = (TempDir::new().unwrap(), program("minio").parent().unwrap().join("../plugins"));
    let installed = fs::read_dir(plugins.canonicalize().unwrap()).unwrap().next().unwrap().unwrap().path();
    // They are filed under Terraform's registry, and tofu looks under its own, whose name it is asked for.
    let module = TempDir::new().unwrap();
    fs::write(module.path().join("main.tf"), "provider \"local\" {}").unwrap();
    let listed = Command::new(program("tofu")).args(["providers", "-no-color"]).current_dir(&module).output().unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    let registry = listed.split_once("provider[").and_then(|(_, rest)| rest.split('/').next()).unwrap();
    assert!(Command::new("cp").arg("-rs").arg(installed).arg(mirror.path().join(registry)).status().unwrap().success());
    mirror
}

impl Server {
    fn start(mut command: Command, folder: TempDir, port: u16, is_up: impl Fn(&Self) -> bool) -> Self {
        let log = fs::File::create(folder.path().join("log")).unwrap();
        command.current_dir(&folder).env("HOME", folder.path()).stdout(log.try_clone().unwrap()).stderr(log);
        let (process, url) = (command.spawn().unwrap(), format!("http://127.0.0.1:{port}"));
        let mut server = Self { process, port, url, token: String::new(), folder };
        wait_until("a server", || {
            let ended = server.process.try_wait().unwrap();
            assert!(ended.is_none(), "{}", fs::read_to_string(server.folder.path().join("log")).unwrap());
            is_up(&server)
        });
        server
    }

    fn answers(&self, path: &str) -> bool {
        curl(&[&format!("{}{path}", self.url)]).0 == 200
    }

    pub fn minio() -> Self {
        let (mut command, port) = (Command::new(program("minio")), free_port());
        command.args(["server", "data", "--address", &format!("127.0.0.1:{port}")]);
        command.envs([("MINIO_ROOT_USER", ACCESS_KEY), ("MINIO_ROOT_PASSWORD", SECRET_KEY)]);
        command.envs(["MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"].map(|name| (name, "off")));
        Self::start(command, TempDir::new().unwrap(), port, |server| server.s3("GET", "", "").0 == 200)
    }

    /// A signed request to MinIO.
    pub fn s3(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let (keys, url) = (format!("{ACCESS_KEY}:{SECRET_KEY}"), format!("{}/{path}", self.url));
        let signing =
            ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", &keys, "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"];
        let body = if body.is_empty() { &[][..] } else { &["--data-raw", body] };
        curl(&[&signing[..], body, &["-X", method, &url]].concat())
    }

    /// With raft storage, and not initialised.
    pub fn vault() -> Self {
        Self::vault_with(&[])
    }

    /// With these variables, such as those that name a key service.
    pub fn vault_with(variables: &[(&str, &str)]) -> Self {
        let (folder, port, cluster) = (TempDir::new().unwrap(), free_port(), format!("127.0.0.1:{}", free_port()));
        let config = json!({
            "storage": {"raft": {"path": folder.path(), "performance_multiplier": 1}},
            "listener": {"tcp": {"address": format!("127.0.0.1:{port}"), "cluster_address": cluster,
                "tls_disable": true}},
            "api_addr": format!("http://127.0.0.1:{port}"),
            "cluster_addr": format!("http://{cluster}"),
            "disable_mlock": true,
        });
        fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let mut command = Command::new(program("vault"));
        command.args(["server", "-config", "config.json"]).env_clear().envs(variables.iter().copied());
        Self::start(command, folder, port, |server| server.answers("/v1/sys/seal-status"))
    }

    /// With the user [`USER`], who owns the organisation [`OWNER`].
    pub fn gitea() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let (home, own) = (folder.path(), folder.path().join("gitea"));
        let settings = format!(
            "[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT={port}\nROOT_URL=http://127.0.0.1:{port}/\nOFFLINE_MODE=true\n\
             SSH_CREATE_AUTHORIZED_KEYS_FILE=false\n[database]\nDB_TYPE=sqlite3\nSQLITE_JOURNAL_MODE=MEMORY\n\
             [security]\nINSTALL_LOCK=true\n[cron.update_checker]\nENABLED=false\n"
        );
        fs::write(home.join("app.ini"), settings).unwrap();
        // It refuses to run as root, and nobody else may be able to reach the place where it is installed.
        fs::hard_link(program("gitea"), &own).or_else(|_| fs::copy(program("gitea"), &own).map(drop)).unwrap();
        let is_root = rustix::process::getuid().is_root();
        for path in [home, &home.join("app.ini")].into_iter().filter(|_| is_root) {
            std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let gitea = |arguments: &str| {
            let mut command = Command::new(&own);
            command
                .arg("-w")
                .arg(home)
                .arg("-c")
                .arg(home.join("app.ini"))
                .args(arguments.split(' '))
                .current_dir(home);
            command.env_clear().env("HOME", home).env("PATH", "/usr/local/bin:/usr/bin:/bin");
            command.envs(std::env::var_os("USER").map(|user| ("USER", user)));
            if is_root {
                command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
            }
            command
        };
        let user =
            format!("--username {USER} --email bot@example.test --password password1 --must-change-password=false");
        let said = ["migrate".into(), format!("admin user create {user} --access-token")].map(|arguments| {
            let output = gitea(&arguments).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        });
        let token = said[1].split_whitespace().find(|word| word.len() == 40).unwrap().to_owned();
        let mut server = Self::start(gitea("web"), folder, port, |server| server.answers("/api/v1/version"));
        server.token = token;
        assert_eq!(server.api("POST", "orgs", &json!({"username": OWNER})).0, 201);
        server
    }

    /// A request to Gitea.
    pub fn api(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let (token, url) = (format!("Authorization: token {}", self.token), format!("{}/api/v1/{path}", self.url));
        let (code, said) =
            curl(&["-H", &token, "-H", "Content-Type: application/json", "-d", &body.to_string(), "-X", method, &url]);
        (code, serde_json::from_str(&said).unwrap_or_default())
    }

    /// Answers for `example.test` from [`zone_file`](Self::zone_file), and asks no other server.
    pub fn coredns() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let settings = format!("example.test:{port} {{\nbind 127.0.0.1\nfile zone {{\nreload 100ms\n}}\n}}\n");
        fs::write(folder.path().join("Corefile"), settings).unwrap();
        write_zone(&folder.path().join("zone"), &[]);
        let is_up = |server: &Self| std::net::TcpStream::connect(("127.0.0.1", server.port)).is_ok();
        Self::start(Command::new(program("coredns")), folder, port, is_up)
    }

    pub fn zone_file(&self) -> PathBuf {
        self.folder.path().join("zone")
    }
}

/// Makes these names and texts the zone's TXT records.
pub fn write_zone(file: &Path, records: &[(String, String)]) {
    // CoreDNS takes in a zone only if its serial number has changed.
    let earlier = fs::read_to_string(file).unwrap_or_default();
    let serial = earlier.split(' ').nth(6).map_or(1, |serial| serial.parse::<u32>().unwrap() + 1);
    let mut zone = format!("example.test. 60 IN SOA ns.example.test. admin.example.test. {serial} 60 60 60 60\n");
    zone.extend(records.iter().map(|(name, text)| format!("{name}. 60 IN TXT {text}\n")));
    let next = file.with_extension("next");
    fs::write(&next, zone).unwrap();
    fs::rename(next, file).unwrap();
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.process.kill(), self.process.wait());
    }
}
