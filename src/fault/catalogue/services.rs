//! Faults of what a bootstrap needs besides the API server.

use std::sync::Arc;

use futures::future::BoxFuture;
use http::StatusCode;

use super::{Parameters, choice, credentials::Impose, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging},
        call::{Call, Reply},
        front::line::Cut,
        live::Live,
        stage::{Condition, Misbehaviour, Stage},
        target::{Lever, Need},
    },
    period::Period,
};

parameters! {
    /// A service of the scenario's `given.services` cannot be used. It strikes new connections.
    ServiceUnavailable {
        /// The host's name, in which `*` stands for any text.
        host: String = "*".into(),
        /// What a client meets.
        how: Outage = Outage::Refused,
    }
}

choice! {
    /// How a service is unavailable.
    Outage {
        /// the connection is refused.
        Refused,
        /// the connection is never answered.
        Hangs,
        /// the name does not resolve.
        Unresolved,
        /// every request gets a 503.
        Overloaded,
    }
}

parameters! {
    /// A program that the subject runs fails. A command meets it if it finds the program on its PATH.
    ToolFails {
        /// The program's name. With none, every program of a plan, and a command's `git`, `helm`, `terraform` and `tofu`.
        program: Option<String> = None,
        /// Its exit code.
        code: u8 = 1,
        /// What it prints.
        stderr: String = "Error: the operation could not be completed".into(),
        /// Whether it never ends instead.
        hangs: bool = false,
    }
}

parameters! {
    /// A port-forward breaks: those that are open at once, and a new one when the client first sends through it.
    PortForwardDrops {
        /// How long a new one lasts instead, whatever it carries by then.
        after: Option<Period> = None,
        /// Whether it only stops carrying anything, and stays open.
        silently: bool = false,
    }
}

parameters! {
    /// A simulated Vault is found sealed at its next use, as after a restart, and stays so until it is unsealed.
    VaultSealed {}
}

const USUAL_TOOLS: [&str; 4] = ["git", "helm", "terraform", "tofu"];

impl Parameters for ServiceUnavailable {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for ServiceUnavailable {
    fn needs(&self) -> Option<Need> {
        Some(Need::Services)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        live.stage.impose(Condition::Service(self.host.clone(), self.how), live);
        Box::pin(async { Ok(()) })
    }
}

impl Parameters for ToolFails {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        // Before the fault starts, since a shell remembers where it first found a program.
        stage.stand_in_for(self.program.as_deref().map_or(USUAL_TOOLS.to_vec(), |program| vec![program]));
        let fails = Misbehaviour::Fails { code: self.code, stderr: self.stderr.clone() };
        let misbehaviour = if self.hangs { Misbehaviour::Hangs } else { fails };
        Box::new(Impose(Some(Condition::Tool(self.program.clone(), misbehaviour))))
    }
}

impl Parameters for PortForwardDrops {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl PortForwardDrops {
    fn cut(&self) -> Cut {
        if self.silently { Cut::Silence } else { Cut::Close }
    }
}

impl Action for PortForwardDrops {
    fn concerns(&self, call: &Call) -> bool {
        call.info.subresource == "portforward"
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        for line in live.stage.lines.all().iter().filter(|line| line.cut_by().is_none()) {
            if let Some(sent) = line.tunnel.get().filter(|sent| live.schedule.matching.picks(sent))
                && live.strike(|| format!("dropped the port-forward to {}", sent.object))
            {
                line.cut(self.cut());
            }
        }
        Box::pin(async { Ok(()) })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            let response = next.run(call.clone()).await?;
            if response.status() != StatusCode::SWITCHING_PROTOCOLS || !live.strike_at(&call) {
                return Ok(response);
            }
            let (line, clock, cut) = (call.line, live.stage.clock.clone(), self.cut());
            match self.after {
                None => line.cut_at_next_input(cut),
                Some(after) => drop(tokio::spawn(async move {
                    clock.sleep(after.0).await;
                    line.cut(cut);
                })),
            }
            Ok(response)
        })
    }
}

impl Parameters for VaultSealed {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for VaultSealed {
    fn needs(&self) -> Option<Need> {
        Some(Need::Services)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        let fault = Arc::downgrade(live);
        let seals = move || fault.upgrade().is_some_and(|live| live.strike(|| "sealed Vault".into()));
        Box::pin(async move {
            live.defer(live.stage.target.pull(Lever::SealVault(Arc::new(seals))).await?);
            Ok(())
        })
    }
}
