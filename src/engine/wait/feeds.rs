//! A step's copies of the collections that it waits on: one list and watch each, however many objects it wants there.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
use parking_lot::Mutex;
use smol_str::SmolStr;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout_at},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    cause::Cause,
    engine::{
        api::{Address, Change, Collection, List, Live, Resource, resource::EVENTS},
        json::{items, text},
        problem::Result,
        step::Step,
    },
};

/// After a change, more are gathered for this long per object held. Judging a workload reads all its pods, so
/// doing that for each change would take quadratic time.
const GATHERING_PER_OBJECT: Duration = Duration::from_micros(20);

type News = (usize, Result<Change>);

pub struct Feeds {
    step: Step,
    feeds: Vec<Feed>,
    positions: BTreeMap<Collection, usize>,
    /// Collections that were asked for but are not open yet.
    wanted: Mutex<BTreeSet<Collection>>,
    channel: (mpsc::UnboundedSender<News>, mpsc::UnboundedReceiver<News>),
}

pub struct Feed {
    collection: Collection,
    objects: BTreeMap<SmolStr, Arc<Live>>,
    /// Pairs of an owner's UID and a name. An event belongs to the object that it is about.
    owned: BTreeSet<(SmolStr, SmolStr)>,
    /// The last state of objects that have gone; kept only for targets.
    gone: BTreeMap<SmolStr, Arc<Live>>,
    /// Whether it holds targets. Otherwise it only explains them, and a user who may not read it does without.
    essential: bool,
    ignores_stale: bool,
    listed: bool,
    /// None once it has turned out to be forbidden.
    task: Option<DropGuard>,
}

impl Feeds {
    pub fn new(step: &Step) -> Self {
        Self {
            step: step.clone(),
            feeds: Vec::new(),
            positions: BTreeMap::new(),
            wanted: Mutex::default(),
            channel: mpsc::unbounded_channel(),
        }
    }

    /// The feed for a target. One that is `alone` of its kind does not need its whole collection.
    pub fn open_for(&mut self, address: &Address, alone: bool) -> usize {
        let all = Collection::new(&address.resource, &address.namespace);
        let narrow = alone && !self.positions.contains_key(&all);
        let position = self.open(if narrow { all.with_field("metadata.name", &address.name) } else { all });
        self.feeds[position].essential = true;
        position
    }

    fn open(&mut self, collection: Collection) -> usize {
        if let Some(position) = self.positions.get(&collection) {
            return *position;
        }
        let position = self.feeds.len();
        let (task, ignores_stale) = (Some(self.follow(position, &collection)), self.step.policy().ignore_stale_reads);
        let (objects, owned, gone) = Default::default();
        self.positions.insert(collection.clone(), position);
        self.feeds.push(Feed {
            collection,
            objects,
            owned,
            gone,
            essential: false,
            ignores_stale,
            listed: false,
            task,
        });
        position
    }

    fn follow(&self, position: usize, collection: &Collection) -> DropGuard {
        let (step, collection, sender) = (self.step.clone(), collection.clone(), self.channel.0.clone());
        let task = async move {
            let Err(problem) = step.follow(&collection, |change| drop(sender.send((position, Ok(change))))).await;
            drop(sender.send((position, Err(problem))));
        };
        let token = CancellationToken::new();
        self.step.host().spawn(Box::pin(token.clone().run_until_cancelled_owned(task).map(drop)));
        token.drop_guard()
    }

    pub fn at(&self, position: usize) -> Option<&Feed> {
        Some(&self.feeds[position]).filter(|feed| feed.listed)
    }

    /// Adds what a write answered, so that no older read can replace it.
    pub fn seed(&mut self, position: usize, live: Arc<Live>) {
        self.feeds[position].store(live);
    }

    /// A whole collection, if it has been listed. If not, [`open_wanted`](Self::open_wanted) starts on it.
    pub fn view(&self, resource: &Resource, namespace: &str) -> Option<&Feed> {
        let collection = Collection::new(resource, namespace);
        let position = self.positions.get(&collection).copied();
        if position.is_none() {
            self.wanted.lock().insert(collection);
        }
        self.at(position?)
    }

    /// The events about an object, latest first.
    pub fn events(&self, namespace: &str, about: &Live) -> Vec<&Arc<Live>> {
        let mut events: Vec<_> =
            self.view(&EVENTS, namespace).into_iter().flat_map(|feed| feed.owned_by(about)).collect();
        events.sort_by_key(|event| std::cmp::Reverse(event.meta.version()));
        events
    }

    pub fn open_wanted(&mut self) {
        for collection in std::mem::take(self.wanted.get_mut()) {
            self.open(collection);
        }
    }

    pub fn all_listed(&self) -> bool {
        self.feeds.iter().all(|feed| feed.listed) && self.wanted.lock().is_empty()
    }

    /// Lists everything again. A watch can die without a sign, so no verdict rests on its silence alone.
    pub fn refresh(&mut self) -> Result {
        self.take_in()?;
        self.channel = mpsc::unbounded_channel();
        for position in 0..self.feeds.len() {
            if self.feeds[position].task.is_some() {
                self.feeds[position].task = Some(self.follow(position, &self.feeds[position].collection));
                self.feeds[position].listed = false;
            }
        }
        Ok(())
    }

    /// Waits for news, but not beyond `alarm`.
    pub async fn next(&mut self, alarm: Instant) -> Result {
        if let Ok(Some(news)) = timeout_at(alarm, self.channel.1.recv()).await {
            self.accept(news)?;
            let held: usize = self.feeds.iter().map(|feed| feed.objects.len()).sum();
            sleep(GATHERING_PER_OBJECT * held as u32).await;
        }
        self.take_in()
    }

    /// Takes in the news that has already come.
    pub fn take_in(&mut self) -> Result {
        while let Ok(news) = self.channel.1.try_recv() {
            self.accept(news)?;
        }
        Ok(())
    }

    fn accept(&mut self, (position, news): News) -> Result {
        let feed = &mut self.feeds[position];
        match news {
            Ok(Change::Listed(list)) => feed.replace(list),
            Ok(Change::Stored(live)) => feed.store(Arc::new(live)),
            Ok(Change::Deleted(live)) => feed.remove(Arc::new(live)),
            Err(problem) if problem.cause == Cause::RbacDelayed && !feed.essential => {
                (feed.listed, feed.task) = (true, None);
                self.step.note(&format!(
                    "this user may not list {}, so failures there can go unnoticed",
                    feed.collection.resource.plural
                ));
            }
            Err(problem) => return Err(problem),
        }
        Ok(())
    }
}

impl Feed {
    pub fn get(&self, name: &str) -> Option<&Arc<Live>> {
        self.objects.get(name)
    }

    pub fn last_state_of_gone(&self, name: &str) -> Option<&Arc<Live>> {
        self.gone.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Live>> {
        self.objects.values()
    }

    pub fn owned_by<'a>(&'a self, owner: &Live) -> impl Iterator<Item = &'a Arc<Live>> + use<'a> {
        let uid = owner.meta.uid.clone();
        let pairs = self.owned.range((uid.clone(), SmolStr::default())..).take_while(move |(owner, _)| *owner == uid);
        pairs.filter_map(|(_, name)| self.objects.get(name))
    }

    fn is_stale(&self, live: &Live) -> bool {
        let known = self.objects.get(&live.meta.name).or(self.gone.get(&live.meta.name));
        self.ignores_stale && known.is_some_and(|known| live.meta.is_older_than(&known.meta))
    }

    fn store(&mut self, live: Arc<Live>) {
        if !self.is_stale(&live) {
            self.forget(&live.meta.name);
            self.gone.remove(&live.meta.name);
            self.owned.extend(ownership(&live));
            self.objects.insert(live.meta.name.clone(), live);
        }
    }

    fn remove(&mut self, live: Arc<Live>) {
        if !self.is_stale(&live) {
            self.forget(&live.meta.name);
            if self.essential {
                self.gone.insert(live.meta.name.clone(), live);
            }
        }
    }

    fn forget(&mut self, name: &str) {
        for pair in self.objects.remove(name).iter().flat_map(|old| ownership(old)) {
            self.owned.remove(&pair);
        }
    }

    fn replace(&mut self, list: List) {
        let listed = list.items.unwrap_or_default();
        let names: BTreeSet<&SmolStr> = listed.iter().map(|live| &live.meta.name).collect();
        // A list from before an object was written says nothing about it.
        let newer = |live: &Live| self.ignores_stale && list.metadata.is_older_than(&live.meta);
        let absent: Vec<Arc<Live>> =
            self.all().filter(|live| !names.contains(&live.meta.name) && !newer(live)).cloned().collect();
        absent.into_iter().for_each(|live| self.remove(live));
        listed.into_iter().for_each(|live| self.store(Arc::new(live)));
        self.listed = true;
    }
}

fn ownership(live: &Live) -> impl Iterator<Item = (SmolStr, SmolStr)> {
    let owners = items(&live.meta.owner_references).iter().chain([&live["involvedObject"]]);
    owners
        .map(|owner| text(&owner["uid"]))
        .filter(|uid| !uid.is_empty())
        .map(|uid| (uid.into(), live.meta.name.clone()))
}
