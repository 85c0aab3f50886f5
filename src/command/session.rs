//! One command's surroundings beside one cluster. Each run in them finds what the one before left.

use std::{env, fs, io, path::PathBuf, pin::pin};

use super::{
    Command, Confinement, Error, Haste, Launch, Timing, home,
    output::Output,
    pace::{Pace, Stuck},
    processes::Family,
    sandbox::{Layout, Sandbox},
    search_path,
    unconfined::Unconfined,
};
use crate::{
    cluster::{Cluster, Listener, Scratch, link_cache},
    fault::front::Network,
};

/// Below the user's real HOME, which stays readable because tools are installed there.
const CREDENTIALS: [&str; 7] = [".kube", ".ssh", ".aws", ".azure", ".config/gcloud", ".docker", ".gnupg"];

/// A script may go on from one vain wait to another, but only this often.
const WAITS_ENDED: u32 = 2;

pub struct Session {
    // The processes end before their files are removed.
    place: Place,
    listener: Listener,
    launch: Launch,
    output: Output,
    cluster: Cluster,
}

enum Place {
    Confined(Sandbox),
    Unconfined(Unconfined),
}

/// How one run ended.
pub struct Ran {
    /// None if it was stopped.
    pub code: Option<i32>,
    pub output: String,
    pub timing: Timing,
}

impl Session {
    pub fn open(command: &Command, confinement: Confinement, cluster: &Cluster) -> Result<Self, Error> {
        let scratch = Scratch::new()?;
        let own = scratch.path().canonicalize()?;
        let has_network = confinement != Confinement::Full;
        let mut env = home::variables(&command.env, has_network);
        let mut folders = home::furnish(&own.join("home"))?;
        let (output, output_in) = io::pipe()?;
        let place = if confinement == Confinement::Unconfined {
            let copy = own.join("work").join(command.folder.file_name().unwrap_or_default());
            home::copy_folder(&command.folder, &copy, &own)?;
            fs::create_dir(own.join("tmp"))?;
            folders.push(("TMPDIR", own.join("tmp")));
            Place::Unconfined(Unconfined::new(copy, output_in))
        } else {
            let hidden = env::home_dir().iter().flat_map(|home| CREDENTIALS.map(|path| home.join(path))).collect();
            let layout =
                Layout { folder: command.folder.clone(), scratch: own, needed: needed(command), hidden, has_network };
            Place::Confined(Sandbox::open(&layout, output_in)?)
        };
        let network = match &place {
            Place::Confined(sandbox) if !has_network => sandbox.network(),
            _ => Network::default(),
        };
        let listener = cluster.listen_for_subject(scratch, network)?;
        let leads = listener.variables()?.into_iter().map(|(name, value)| (name, PathBuf::from(value)));
        env.extend(leads.chain(folders).map(|(name, value)| (name.into(), value.display().to_string())));
        let launch = Launch { words: command.words.clone(), env };
        Ok(Self { place, listener, launch, output: Output::new(output)?, cluster: cluster.clone() })
    }

    /// Runs the command until it ends, it is stuck or `stop` comes. Nothing that it started is left running.
    pub async fn run(&mut self, haste: Haste, stop: impl Future<Output = ()>) -> Result<Ran, Error> {
        let family = self.place.start(&self.launch)?;
        let mut pace = Pace::new(&self.cluster, self.listener.naps(), haste);
        let (mut stop, mut waits_ended, mut is_own_end) = (pin!(stop), 0, true);
        let code = loop {
            let stuck = tokio::select! {
                biased;
                () = &mut stop => break None,
                code = self.place.wait() => break Some(code?),
                stuck = pace.keep(&family) => stuck,
                _ = self.output.gather() => continue,
            };
            pace.timing.was_cut = true;
            if matches!(stuck, Stuck::Looping) || waits_ended == WAITS_ENDED {
                break None;
            }
            waits_ended += 1;
            is_own_end &= !self.place.end_waits(&family)?;
        };
        if code.is_none() {
            self.place.kill()?;
            self.place.wait().await?;
        }
        self.listener.naps().forget();
        Ok(Ran { code: code.filter(|_| is_own_end), output: self.output.take(), timing: pace.timing })
    }
}

/// The folders of the PATH, the programs that it may run, and the files that the command's words name.
fn needed(command: &Command) -> Vec<PathBuf> {
    let values = command.words.iter().chain(&command.env).map(|word| word.rsplit('=').next().unwrap_or_default());
    let named = values.filter(|word| word.contains('/')).map(|word| command.folder.join(word));
    let tools = [&*command.words[0], "kubectl", "helm", "flux"].into_iter().filter_map(|name| which::which(name).ok());
    let paths = search_path().into_iter().chain(named).chain(tools).chain(env::current_exe());
    // The cache may not be there yet, but its folder is.
    let paths =
        paths.chain(link_cache().and_then(|cache| cache.ancestors().find(|part| part.exists()).map(Into::into)));
    paths
        .filter_map(|path| Some([path.canonicalize().ok()?, path]))
        .flatten()
        .filter(|path| path.is_absolute())
        .collect()
}

impl Place {
    fn start(&mut self, launch: &Launch) -> Result<Family, Error> {
        match self {
            Self::Confined(sandbox) => sandbox.start(launch),
            Self::Unconfined(group) => group.start(launch),
        }
    }

    async fn wait(&mut self) -> io::Result<i32> {
        match self {
            Self::Confined(sandbox) => sandbox.wait().await,
            Self::Unconfined(group) => group.wait().await,
        }
    }

    fn kill(&self) -> io::Result<()> {
        match self {
            Self::Confined(sandbox) => return sandbox.kill(),
            Self::Unconfined(group) => group.kill(),
        }
        Ok(())
    }

    fn end_waits(&self, family: &Family) -> io::Result<bool> {
        match self {
            Self::Confined(sandbox) => sandbox.end_waits(),
            Self::Unconfined(_) => Ok(family.end_waits(family.group.unwrap_or_default())),
        }
    }
}
