//! `git`, as far as the engine uses it.
//!
//! A local repository's index and refs are files that name commits in the simulator's store.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use url::Url;
use wildmatch::WildMatch;

use super::{Failure, Process};
use crate::sim::{
    git::{File, Git, Refusal, Tree},
    tar,
};

type Result<T> = std::result::Result<T, Failure>;

struct Repository<'a> {
    process: &'a Process<'a>,
    folder: PathBuf,
}

fn fatal(message: impl std::fmt::Display) -> Failure {
    Failure::new(128, format!("fatal: {message}"))
}

fn mode(file: &File) -> u32 {
    if file.executable { 0o100755 } else { 0o100644 }
}

pub async fn run(process: &Process<'_>) -> Result<Vec<u8>> {
    let folder = process.variable("GIT_DIR").ok_or_else(|| process.gap("git without GIT_DIR"))?;
    let local = Repository { process, folder: folder.into() };
    let words: Vec<&str> = process.args().into_iter().filter(|word| !word.starts_with('-')).collect();
    let said = match words[..] {
        ["init"] => String::new(),
        ["add"] => local.add()?,
        ["ls-files"] => local.list("index", |file| format!("{:o} {} 0", mode(file), file.id))?,
        ["ls-tree", name] => local.list(name, |file| format!("{:o} blob {}", mode(file), file.id))?,
        ["rev-list", name] => {
            let tip = local.read(name)?;
            local.store(|git| git.history(&tip).map(|id| format!("{id}\n")).collect())?
        }
        ["archive", name] => {
            let tree = local.tree(&local.read(name)?)?;
            return Ok(tar(tree.iter().map(|(path, file)| (&**path, mode(file), &file.content[..])))?);
        }
        ["fast-import"] => local.import(&String::from_utf8_lossy(&process.program.stdin))?,
        ["ls-remote", url, name] => {
            local.refs(url, false).await?.get(name).map(|id| format!("{id}\t{name}\n")).unwrap_or_default()
        }
        ["fetch", url, revision] => {
            let refs = local.refs(url, false).await?;
            let id = local.store(|git| git.resolve(&refs, revision))?;
            local.write("FETCH_HEAD", &id.ok_or_else(|| fatal(format!("couldn't find remote ref {revision}")))?)?
        }
        ["push", url, refspec] => local.push(url, refspec).await?,
        _ => return Err(process.gap(&format!("this use of git {}", words.first().unwrap_or(&"")))),
    };
    Ok(said.into())
}

impl Repository<'_> {
    fn store<T>(&self, act: impl FnOnce(&mut Git) -> T) -> Result<T> {
        Ok(self.process.cluster.services.with_git(act))
    }

    fn read(&self, name: &str) -> Result<String> {
        let id =
            self.process.host.read(&self.folder.join(name)).map_err(|_| fatal(format!("bad revision '{name}'")))?;
        Ok(String::from_utf8_lossy(&id).into())
    }

    fn write(&self, name: &str, id: &str) -> Result<String> {
        self.process.host.write(&self.folder.join(name), id.as_bytes(), false)?;
        Ok(String::new())
    }

    fn tree(&self, id: &str) -> Result<Arc<Tree>> {
        self.store(|git| Some(git.commits.get(id)?.tree.clone()))?.ok_or_else(|| fatal(format!("bad object {id}")))
    }

    fn list(&self, name: &str, words: impl Fn(&File) -> String) -> Result<String> {
        Ok(self.tree(&self.read(name)?)?.iter().map(|(path, file)| format!("{}\t{path}\0", words(file))).collect())
    }

    fn add(&self) -> Result<String> {
        let (process, host) = (self.process, self.process.host);
        let folder = process.path(&process.variable("GIT_WORK_TREE").unwrap_or_default());
        let ignored = String::from_utf8(host.read(&folder.join(".gitignore")).unwrap_or_default()).unwrap_or_default();
        let patterns = ignored.lines().map(|line| line.trim().trim_end_matches('/'));
        let patterns: Vec<&str> = patterns.filter(|line| !line.starts_with('#')).chain([".git"]).collect();
        let mut tree = Tree::new();
        for name in host.list(&folder)? {
            let (path, text) = (folder.join(&name), name.to_string_lossy());
            if text.ends_with("/.gitignore") || patterns.iter().any(|pattern| pattern.contains(['!', '/', '['])) {
                return Err(process.gap("a .gitignore other than one at the top, of plain patterns"));
            } else if !text.split('/').any(|part| patterns.iter().any(|pattern| WildMatch::new(pattern).matches(part)))
            {
                tree.insert(text.into(), File::new(host.read(&path)?.into(), host.is_executable(&path)));
            }
        }
        self.write("index", &self.store(|git| git.commit(None, tree))?)
    }

    /// One commit, whose files are in the index.
    fn import(&self, script: &str) -> Result<String> {
        let unknown = || self.process.gap("this input of git fast-import");
        let (head, rest) = script.split_once("\ndata ").ok_or_else(unknown)?;
        let name = head.lines().next().and_then(|line| line.strip_prefix("commit ")).ok_or_else(unknown)?;
        let commands = rest.split_once('\n').and_then(|(length, rest)| rest.get(length.parse::<usize>().ok()?..));
        let (index, mut parent, mut tree) = (self.tree(&self.read("index")?)?, None, Tree::new());
        for line in commands.ok_or_else(unknown)?.lines() {
            // Git's quoting is JSON's, for the characters that the engine escapes.
            let path = line.find('"').and_then(|at| serde_json::from_str::<String>(&line[at..]).ok());
            match (line.split_once(' '), path) {
                (Some(("from", id)), _) => (parent, tree) = (Some(id.to_owned()), Tree::clone(&*self.tree(id)?)),
                (Some(("M", _)), Some(path)) => {
                    drop(tree.insert(path.clone(), index.get(&path).ok_or_else(unknown)?.clone()))
                }
                (Some(("D", _)), Some(path)) => drop(tree.remove(&path)),
                (None | Some(("get-mark", _)), _) => {}
                _ => return Err(unknown()),
            }
        }
        let id = self.store(|git| git.commit(parent, tree))?;
        self.write(name, &id).map(|_| id + "\n")
    }

    fn token(&self) -> String {
        let header = self.process.program.env.iter().find_map(|(_, value)| value.strip_prefix("Authorization: Basic "));
        let pair =
            header.and_then(|pair| String::from_utf8(BASE64_STANDARD.decode(pair).ok()?).ok()).unwrap_or_default();
        pair.split_once(':').map(|(_, token)| token.into()).unwrap_or_default()
    }

    fn open<T>(&self, url: &str, writes: bool, act: impl FnOnce(&mut BTreeMap<String, String>) -> T) -> Result<T> {
        let parsed = Url::parse(url).map_err(fatal)?;
        let opened = self.store(|git| git.open(&parsed, &self.token(), writes).map(|found| act(&mut found.refs)))?;
        opened.map_err(|refusal| match refusal {
            Refusal::Unauthorised => fatal(format!("could not read Username for '{url}': terminal prompts disabled")),
            Refusal::Absent => fatal(format!("repository '{url}/' not found")),
        })
    }

    /// The request is only for the faults to strike: objects do not cross the wire.
    async fn refs(&self, url: &str, writes: bool) -> Result<BTreeMap<String, String>> {
        if !url.starts_with("http") {
            return Err(self.process.gap("git over anything but HTTP"));
        }
        let why = match self.process.call("GET", &format!("{url}/info/refs"), &[], String::new()).await {
            Ok(answer) if !answer.status().is_server_error() => return self.open(url, writes, |refs| refs.clone()),
            Ok(answer) => format!("The requested URL returned error: {}", answer.status().as_u16()),
            Err(error) => format!("Failed to connect: {error}"),
        };
        Err(fatal(format!("unable to access '{url}/': {why}")))
    }

    async fn push(&self, url: &str, refspec: &str) -> Result<String> {
        let (from, to) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let (id, refs) = (self.read(from)?, self.refs(url, true).await?);
        if !self.store(|git| refs.get(to).is_none_or(|head| git.history(&id).any(|earlier| earlier == head)))? {
            return Err(Failure::new(1, format!(" ! [rejected]        {from} -> {to} (fetch first)")));
        }
        self.open(url, true, |refs| refs.insert(to.into(), id)).map(|_| String::new())
    }
}
