//! Argo CD's copy of the Applications and of the objects that they manage, and its writes to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use http::Method;
use serde_json::Value;
use smol_str::SmolStr;
use tokio::sync::mpsc;

use crate::{
    cluster::addons::{
        Addons,
        feed::{self, News},
    },
    fault::admin::{Error, Served, escape, text},
};

/// The label that says which Application an object belongs to.
pub const INSTANCE: &str = "argocd.argoproj.io/instance";

const MANAGER: &str = "argocd-controller";
const APPLICATIONS: (&str, &str) = ("argoproj.io", "Application");

/// A group and a kind.
type Kind = (SmolStr, SmolStr);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub group: SmolStr,
    pub kind: SmolStr,
    pub namespace: SmolStr,
    pub name: SmolStr,
}

impl Key {
    pub fn of(object: &Value) -> Self {
        let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
        let field = |name: &str| SmolStr::from(text(&object["metadata"][name]));
        Self {
            group: group.into(),
            kind: text(&object["kind"]).into(),
            namespace: field("namespace"),
            name: field("name"),
        }
    }

    pub fn is_application(&self) -> bool {
        (&*self.group, &*self.kind) == APPLICATIONS
    }
}

pub struct Cache {
    addons: Arc<Addons>,
    followed: BTreeMap<Kind, Served>,
    objects: BTreeMap<Key, Arc<Value>>,
    /// The Applications that have changed, or whose objects have.
    touched: BTreeSet<String>,
    sender: mpsc::UnboundedSender<(Kind, News)>,
    news: mpsc::UnboundedReceiver<(Kind, News)>,
}

impl Cache {
    pub async fn open(addons: Arc<Addons>) -> Result<Self, Error> {
        let ((sender, news), (followed, objects, touched)) = (mpsc::unbounded_channel(), Default::default());
        let mut cache = Self { addons, followed, objects, touched, sender, news };
        let kind = serde_json::json!({"apiVersion": "argoproj.io/v1alpha1", "kind": APPLICATIONS.1});
        cache.follow(&kind).await?.ok_or_else(|| Error::UnknownKind(APPLICATIONS.1.into()))?;
        Ok(cache)
    }

    /// Follows the kind of `object`, and says whether it has namespaces; none if it is not served.
    pub async fn follow(&mut self, object: &Value) -> Result<Option<bool>, Error> {
        let key = Key::of(object);
        let kind = (key.group.clone(), key.kind.clone());
        if let Some(served) = self.followed.get(&kind) {
            return Ok(Some(served.namespaced));
        }
        let kube = self.addons.kube.clone();
        let is_its = |served: &Served| object["apiVersion"] == served.api_version && object["kind"] == served.kind;
        let Some(served) = kube.served(is_its).await? else { return Ok(None) };
        let selection =
            format!("{}?labelSelector={}", served.path(None), if key.is_application() { "" } else { INSTANCE });
        let (objects, version) = feed::list(&kube, &selection).await?;
        objects.into_iter().for_each(|object| self.store(object));
        let (sender, namespaced) = (self.sender.clone(), served.namespaced);
        self.followed.insert(kind.clone(), served);
        self.addons
            .spawn(feed::follow(kube, selection, Some(version), move |news| drop(sender.send((kind.clone(), news)))));
        Ok(Some(namespaced))
    }

    pub fn get(&self, key: &Key) -> Option<&Arc<Value>> {
        self.objects.get(key)
    }

    pub fn application(&self, namespace: &str, name: &str) -> Option<Arc<Value>> {
        let (group, kind) = (APPLICATIONS.0.into(), APPLICATIONS.1.into());
        self.get(&Key { group, kind, namespace: namespace.into(), name: name.into() }).cloned()
    }

    pub fn managed_by<'a>(&'a self, application: &'a str) -> impl Iterator<Item = (&'a Key, &'a Arc<Value>)> {
        // Controllers copy labels to what they make.
        self.objects.iter().filter(move |(_, object)| {
            object["metadata"]["labels"][INSTANCE] == application && object["metadata"]["ownerReferences"].is_null()
        })
    }

    pub async fn next(&mut self) {
        if let Some(news) = self.news.recv().await {
            self.accept(news);
        }
    }

    pub fn take_touched(&mut self) -> BTreeSet<String> {
        while let Ok(news) = self.news.try_recv() {
            self.accept(news);
        }
        std::mem::take(&mut self.touched)
    }

    /// Applies an object whose kind is followed.
    pub async fn apply(&mut self, object: &Value) -> Result<(), Error> {
        let path = self.addons.kube.path_of(object).await?;
        self.write(&format!("{path}?force=true&"), "application/apply-patch+yaml", object).await
    }

    pub async fn merge(&mut self, key: &Key, patch: &Value) -> Result<(), Error> {
        self.write(&format!("{}?", self.path(key)?), "application/merge-patch+json", patch).await
    }

    /// Deletes an object unless it is gone or going.
    pub async fn delete(&self, key: &Key) -> Result<(), Error> {
        match self.get(key).filter(|live| live["metadata"]["deletionTimestamp"].is_null()) {
            Some(_) => self.addons.kube.delete(&self.path(key)?).await,
            None => Ok(()),
        }
    }

    async fn write(&mut self, path: &str, media: &str, body: &Value) -> Result<(), Error> {
        let path = format!("{path}fieldManager={MANAGER}");
        let stored = self.addons.kube.exchange(Method::PATCH, &path, media, body.to_string().into()).await?;
        self.store(stored);
        Ok(())
    }

    fn path(&self, key: &Key) -> Result<String, Error> {
        let served = self.followed.get(&(key.group.clone(), key.kind.clone()));
        let served = served.ok_or_else(|| Error::UnknownKind(key.kind.to_string()))?;
        Ok(format!("{}/{}", served.path(Some(&key.namespace)), escape(&key.name)))
    }

    fn accept(&mut self, ((group, kind), news): (Kind, News)) {
        let gone: Vec<Key> = match &news {
            News::Listed(_) => {
                self.objects.keys().filter(|key| key.group == group && key.kind == kind).cloned().collect()
            }
            News::Deleted(object) => {
                let key = Key::of(object);
                self.get(&key).filter(|known| version(known) <= version(object)).map(|_| key).into_iter().collect()
            }
            News::Stored(_) => Vec::new(),
        };
        for key in gone {
            if let Some(object) = self.objects.remove(&key) {
                self.touch(&key, &object);
            }
        }
        news.present().into_iter().for_each(|object| self.store(object));
    }

    /// A watch may be behind the answer to a write.
    fn store(&mut self, object: Value) {
        let key = Key::of(&object);
        if self.get(&key).is_none_or(|known| version(known) < version(&object)) {
            self.touch(&key, &object);
            self.objects.insert(key, Arc::new(object));
        }
    }

    fn touch(&mut self, key: &Key, object: &Value) {
        self.touched.extend(object["metadata"]["labels"][INSTANCE].as_str().map(String::from));
        self.touched.extend(key.is_application().then(|| key.name.to_string()));
    }
}

fn version(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap_or_default()
}
