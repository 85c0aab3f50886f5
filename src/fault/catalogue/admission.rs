//! Faults of admission webhooks.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::json;

use super::{Parameters, choice, discovery::service_without_pods, parameters};
use crate::{
    fault::{
        Match,
        action::{Action, Next, Staging, answering},
        call::{Call, Reply, Status},
        live::Live,
        stage::Stage,
    },
    period::Period,
};

parameters! {
    /// A validating webhook cannot be called, so writes fail with 500. With `no-service` and `no-endpoints` the
    /// webhook is really registered, unless `times` or `match` ask for what only the wire can do.
    WebhookUnavailable {
        /// The webhook's name.
        name: String = "validate.example.com".into(),
        /// What is wrong with its backend.
        backend: WebhookBackend = WebhookBackend::NoEndpoints,
        /// Its Service's name.
        service: String = "webhook".into(),
        /// Its Service's namespace.
        namespace: String = "kube-system".into(),
        /// The resources that it guards. With `pods`, a real one stops controllers too.
        resources: Vec<String> = GUARDED.map(String::from).into(),
        /// How long the API server waits for it.
        timeout: Period = Period::seconds(3),
    }
}

const GUARDED: [&str; 7] = ["configmaps", "services", "deployments", "statefulsets", "daemonsets", "jobs", "ingresses"];

choice! {
    /// How a webhook's backend fails.
    WebhookBackend {
        /// its Service does not exist.
        NoService,
        /// its Service has no endpoints.
        NoEndpoints,
        /// it refuses connections.
        Refused,
        /// its certificate is from another authority.
        WrongCa,
        /// it never answers.
        Hangs,
    }
}

impl Parameters for WebhookUnavailable {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl WebhookUnavailable {
    fn is_real(&self, live: &Live) -> bool {
        matches!(self.backend, WebhookBackend::NoService | WebhookBackend::NoEndpoints)
            && live.schedule.times.is_none()
            && live.schedule.matching == Match::default()
    }

    fn timeout_seconds(&self) -> u64 {
        self.timeout.0.as_secs().clamp(1, 30)
    }

    fn failure(&self) -> Status {
        let Self { name, service, namespace, .. } = self;
        let why = match self.backend {
            WebhookBackend::NoService => format!("service {service:?} not found"),
            WebhookBackend::NoEndpoints => format!("no endpoints available for service {service:?}"),
            WebhookBackend::Refused => "dial tcp 10.244.0.9:9443: connect: connection refused".into(),
            WebhookBackend::WrongCa => {
                "tls: failed to verify certificate: x509: certificate signed by unknown authority".into()
            }
            WebhookBackend::Hangs => "context deadline exceeded".into(),
        };
        let url = format!("https://{service}.{namespace}.svc:443/validate?timeout={}s", self.timeout_seconds());
        let cause = format!("failed calling webhook {name:?}: failed to call webhook: Post {url:?}: {why}");
        Status::new(500, "InternalError", format!("Internal error occurred: {cause}"))
            .with_details(json!({"causes": [{"message": cause}]}))
    }
}

impl Action for WebhookUnavailable {
    fn concerns(&self, call: &Call) -> bool {
        call.submits() && self.resources.iter().any(|resource| resource == "*" || *resource == call.info.resource)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            if !self.is_real(live) {
                return Ok(());
            }
            let target = live.stage.target.clone();
            live.defer(async move {
                target.caught_up().await;
                Ok::<_, std::convert::Infallible>(())
            });
            if self.backend == WebhookBackend::NoEndpoints {
                live.place(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}}))
                    .await?;
                live.place(service_without_pods(&json!({"name": self.service, "namespace": self.namespace}))).await?;
            }
            let spared = json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", "kube-node-lease"]});
            let webhook = json!({
                "name": self.name, "admissionReviewVersions": ["v1"], "sideEffects": "None",
                "timeoutSeconds": self.timeout_seconds(),
                "clientConfig": {"service": {"name": self.service, "namespace": self.namespace, "path": "/validate"}},
                "namespaceSelector": {"matchExpressions": [spared]},
                "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": self.resources}],
            });
            live.place(json!({
                "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
                "metadata": {"name": self.name}, "webhooks": [webhook],
            }))
            .await?;
            live.stage.target.caught_up().await;
            live.strike(|| format!("webhook {} has no backend", self.name));
            Ok(())
        })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if self.is_real(live) || !live.strike_at(&call) {
            return next.run(call);
        }
        Box::pin(async move {
            if self.backend == WebhookBackend::Hangs {
                live.stage.clock.sleep(Period::seconds(self.timeout_seconds()).0).await;
            }
            Ok(self.failure().into())
        })
    }
}

parameters! {
    /// A webhook denies the subject's objects, other than Namespaces and Secrets.
    AdmissionDenied {
        /// The webhook's name.
        name: String = "policy.example.com".into(),
        /// Its reason.
        message: String = "the object violates the cluster's policy".into(),
    }
}

impl Parameters for AdmissionDenied {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        let message = format!("admission webhook {:?} denied the request: {}", self.name, self.message);
        answering(
            |call| call.submits() && !matches!(&*call.info.resource, "namespaces" | "secrets"),
            move |_| Ok(Status::new(400, "", message.clone()).into()),
        )
    }
}
