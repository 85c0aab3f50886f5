//! A pod as its kubelet knows it. Durations here are times since the run began.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;

use crate::{image::Image, sim::json::Str};

#[derive(Default)]
pub struct Sandbox {
    pub node: Str,
    /// When its containers may start, once its volumes and network are there.
    pub opens_at: Option<Duration>,
    pub address: Option<Str>,
    /// The last part of its address, while it holds one from its node's range.
    pub lease: Option<u8>,
    /// How often its volumes or network have held it up.
    pub setbacks: u32,
    /// The init containers, then the others.
    pub containers: Vec<Container>,
    /// When what still runs will have been stopped.
    pub closes_at: Option<Duration>,
    pub closed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    Init,
    Sidecar,
    #[default]
    Main,
}

#[derive(Default)]
pub struct Container {
    pub name: Str,
    pub role: Role,
    /// The image that it was last told to run.
    pub image: Str,
    pub restarts: u32,
    /// The latest time that it was started.
    pub run: Option<Run>,
    pub previous: Option<Run>,
    /// What its status says that it waits for, if the kubelet has run into something.
    pub wait: Option<Wait>,
    /// What its status will say later, in order: the kubelet reports a back-off only at its next round.
    pub coming: Vec<(Duration, Wait)>,
    pub starts_at: Option<Duration>,
    /// Exits in a row, which set the back-off.
    pub crashes: u32,
    /// Failures in a row to get as far as starting it.
    pub false_starts: u32,
}

#[derive(Clone)]
pub struct Wait {
    pub reason: &'static str,
    pub message: Str,
}

/// One start of a container.
pub struct Run {
    pub id: Str,
    pub image: Str,
    pub image_id: Str,
    pub behaviour: Arc<Image>,
    pub log: Arc<[String]>,
    pub began: Timestamp,
    /// When its startup probe passes.
    pub started_at: Duration,
    pub ready_at: Option<Duration>,
    /// When and how it will end of its own accord.
    pub fate: Option<(Duration, Exit)>,
    pub ended: Option<(Timestamp, Exit)>,
    /// How many of the objects that it creates have been applied.
    pub created: usize,
}

#[derive(Clone)]
pub struct Exit {
    pub code: i32,
    pub reason: &'static str,
    pub message: Option<Str>,
}

impl Exit {
    pub fn with_code(code: i32) -> Self {
        Self { code, reason: if code == 0 { "Completed" } else { "Error" }, message: None }
    }
}

impl Container {
    pub fn running(&self) -> Option<&Run> {
        self.run.as_ref().filter(|run| run.ended.is_none())
    }

    /// How its latest run ended, if it has.
    pub fn exit_code(&self) -> Option<i32> {
        self.run.as_ref()?.ended.as_ref().map(|(_, exit)| exit.code)
    }

    /// The run that its status gives as the last state.
    pub fn last_run(&self) -> Option<&Run> {
        if self.wait.is_some() { self.run.as_ref() } else { self.previous.as_ref() }
    }
}
