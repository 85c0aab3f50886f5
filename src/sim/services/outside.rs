//! The services that have a host name of their own: setting them up, serving them, and showing what they hold.

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;

use super::{
    dns, downloads,
    git::{self, Git, Tree},
    s3, things, vault,
};
use crate::{
    outside::Service,
    sim::Simulator,
    wire::{self, Socket},
};

impl Simulator {
    /// Puts in place what the services hold beforehand.
    pub fn describe_outside(&self, services: &BTreeMap<String, Service>) {
        for (host, service) in services {
            match service {
                Service::Git(described) => self.with_git(|git| git.add_host(host, described)),
                Service::S3(store) => {
                    let objects = |texts: &BTreeMap<String, String>| {
                        texts.iter().map(|(key, text)| (key.clone(), Bytes::from(text.clone()))).collect()
                    };
                    let buckets = store.buckets.iter().map(|(name, texts)| (name.clone(), objects(texts))).collect();
                    self.with(|world| world.services.stores.insert(host.clone(), buckets));
                }
                _ => {}
            }
        }
    }

    /// Answers one connection to the outside service at `host`.
    pub async fn serve_outside(self, host: String, service: Service, socket: impl Socket) {
        if service == Service::Vault {
            let (sim, place) = (&self, &vault::Place { storage: host.into(), ..vault::Place::default() });
            return wire::serve(socket, |request| async move { Some(vault::answer(sim, place, request).await) }).await;
        } else if service == Service::Resolver {
            return drop(dns::serve_resolver(&self, socket).await);
        }
        self.serve_web(&host, socket, |world, call| {
            let (now, all) = (world.clock.elapsed(), &mut world.services);
            match &service {
                Service::Downloads(files) => downloads::answer(files, call),
                Service::Dns(provider) => dns::answer(&mut all.dns, &host, provider, now, call),
                Service::S3(store) => s3::answer(all.stores.get_mut(&host)?, &store.access_key, call),
                Service::Git(_) => git::answer(all.git.hosts.get_mut(&host)?, call),
                Service::Api(api) => things::answer(all.things.entry(host.clone()).or_default(), api, now, call),
                Service::Vault | Service::Resolver => None,
            }
        })
        .await;
    }

    /// Gives the git hosts to a simulated program.
    pub fn with_git<T>(&self, act: impl FnOnce(&mut Git) -> T) -> T {
        self.with(|world| act(&mut world.services.git))
    }

    /// The commit at a revision of a repository, and its files.
    pub fn git_files(&self, url: &str, revision: &str, token: &str) -> Result<(String, Arc<Tree>), String> {
        self.with_git(|git| git.files(url, revision, token))
    }

    /// A line for each thing that the services hold, without the ids and keys that differ from run to run.
    pub fn outside_state(&self) -> Vec<String> {
        self.with(|world| {
            let (all, mut lines) = (&world.services, Vec::new());
            for (name, host) in &all.git.hosts {
                for (repository, entry) in &host.repositories {
                    lines.push(format!("repository {name}/{repository}"));
                    for (branch, commit) in &entry.refs {
                        let commits = all.git.history(commit).count();
                        lines.push(format!("ref {name}/{repository} {branch}: {commits} commits"));
                    }
                    let files =
                        entry.refs.get(git::DEFAULT_BRANCH).into_iter().flat_map(|id| all.git.commits[id].tree.keys());
                    lines.extend(files.map(|path| format!("file {name}/{repository}/{path}")));
                }
                lines.extend(host.teams.keys().map(|team| format!("team {name}/{team}")));
                lines.extend(host.keys.keys().map(|_| format!("key {name}")));
            }
            for (bucket, objects) in all.stores.values().flatten() {
                lines.push(format!("bucket {bucket}"));
                lines.extend(objects.keys().map(|key| format!("object {bucket}/{key}")));
            }
            lines.extend(all.dns.records.iter().map(|record| format!("record {}", record.name)));
            lines.extend(all.things.values().flatten().map(|(path, _)| format!("thing {path}")));
            lines
        })
    }
}
