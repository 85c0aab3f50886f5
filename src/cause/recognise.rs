//! From the wording of Kubernetes to a [`Cause`].

use super::Cause::{self, *};

/// Whether trying again can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Time usually fixes it.
    Passing,
    /// It is usually lasting, but a sound install can show it for a few seconds.
    Doubtful,
    /// It will not change until someone acts.
    Lasting,
}

use Class::{Doubtful, Lasting, Passing};

/// A text shows a cause if it holds every one of the phrases, in lower case.
type Rule = (&'static [&'static str], Cause, Class);

/// The first match wins, so an outer error stands before those that it can quote: a webhook's failure holds
/// `connection refused`, and its denial can hold anything.
const RULES: &[Rule] = &[
    (&["admission webhook", "denied the request"], AdmissionDenied, Lasting),
    (&["validatingadmissionpolicy", "denied request"], AdmissionDenied, Lasting),
    (&["failed calling webhook"], WebhookUnavailable, Passing),
    (&["failed calling admission webhook"], WebhookUnavailable, Passing),
    (&["conversion webhook for", "failed"], WebhookUnavailable, Passing),
    // Sizes and immutable fields come as kinds of "is invalid".
    (&["request is too large"], RequestTooLarge, Lasting),
    (&["request entity too large"], RequestTooLarge, Lasting),
    (&["larger than max"], RequestTooLarge, Lasting),
    (&["too long:", "262144 bytes"], RequestTooLarge, Lasting),
    (&["too long:", "1048576 bytes"], RequestTooLarge, Lasting),
    (&["field is immutable"], Leftover, Lasting),
    (&["is immutable after creation"], Leftover, Lasting),
    (&["may not change once set"], Leftover, Lasting),
    (&["cannot change roleref"], Leftover, Lasting),
    (&["updates to statefulset spec for fields other than"], Leftover, Lasting),
    (&["pod updates may not change fields"], Leftover, Lasting),
    (&["forbidden: updates to", "are forbidden"], Leftover, Lasting),
    (&["\" is invalid: "], InvalidObject, Lasting),
    (&["failed to create typed patch object"], InvalidObject, Lasting),
    (&["failed to convert new object"], InvalidObject, Lasting),
    (&["strict decoding error"], InvalidObject, Lasting),
    (&["cannot be handled as a"], InvalidObject, Lasting),
    // Images. A registry's 429 is not the API server's.
    (&["pull", "image", "toomanyrequests"], ImagePullFails, Passing),
    (&["pull", "image", "too many requests"], ImagePullFails, Passing),
    (&["pull", "image", "i/o timeout"], ImagePullFails, Passing),
    (&["pull", "image", "handshake timeout"], ImagePullFails, Passing),
    (&["pull", "image", "connection reset"], ImagePullFails, Passing),
    (&["pull", "image", "service unavailable"], ImagePullFails, Passing),
    (&["pull qps exceeded"], ImagePullFails, Passing),
    (&["no match for platform in manifest"], WrongArchitecture, Lasting),
    (&["failed to pull"], ImagePullFails, Doubtful),
    (&["back-off pulling image"], ImagePullFails, Doubtful),
    // Containers.
    (&["exec format error"], WrongArchitecture, Lasting),
    (&["executable file not found"], CommandNotFound, Lasting),
    (&["exec", "no such file or directory"], CommandNotFound, Lasting),
    // The many meanings of 403.
    (&["because it is being terminated"], NamespaceTerminating, Passing),
    (&["custom resource definition is terminating"], CrdNotEstablished, Passing),
    (&["error looking up service account"], ServiceAccountDelayed, Doubtful),
    (&["violates podsecurity"], PodSecurity, Lasting),
    (&["status unknown for quota"], QuotaExceeded, Passing),
    (&["exceeded quota"], QuotaExceeded, Doubtful),
    (&["insufficient quota to match these scopes"], QuotaExceeded, Doubtful),
    (&["failed quota", "must specify"], QuotaExceeded, Lasting),
    (&["not yet ready to handle request"], ApiserverRestart, Passing),
    (&["no priorityclass with name"], ObjectMissing, Doubtful),
    (&["attempting to grant rbac permissions not currently held"], RbacDelayed, Doubtful),
    (&["forbidden", "user \"", "\" cannot "], RbacDelayed, Doubtful),
    // The API server and what is behind it.
    (&["etcdserver: leader changed"], EtcdLeaderChanged, Passing),
    (&["etcdserver: no leader"], EtcdLeaderChanged, Passing),
    (&["etcdserver: request timed out"], EtcdTimeout, Passing),
    (&["before all known http paths have been installed"], ApiserverRestart, Passing),
    (&["apiserver is shutting down"], ApiserverRestart, Passing),
    (&["storage is (re)initializing"], Throttled, Passing),
    (&["too old resource version"], WatchExpired, Passing),
    (&["too large resource version"], StaleRead, Passing),
    (&["the object has been modified"], Conflict, Passing),
    (&["unable to retrieve the complete list of server apis"], ApiserviceUnavailable, Passing),
    (&["404 page not found"], CrdNotEstablished, Passing),
    (&["the server could not find the requested resource"], CrdNotEstablished, Passing),
    // Nodes, scheduling and volumes.
    (&["network is not ready"], NodeNotReady, Passing),
    (&["node.kubernetes.io/not-ready"], NodeNotReady, Passing),
    (&["node.kubernetes.io/unreachable"], NodeNotReady, Passing),
    (&["no nodes available to schedule pods"], NodeNotReady, Passing),
    (&["unbound immediate persistentvolumeclaims"], VolumePending, Doubtful),
    (&["persistentvolumeclaim \"", "not found"], ObjectMissing, Doubtful),
    (&["nodes are available"], Unschedulable, Doubtful),
    (&["secret \"", "not found"], ObjectMissing, Doubtful),
    (&["configmap \"", "not found"], ObjectMissing, Doubtful),
    (&["couldn't find key"], ObjectMissing, Doubtful),
    (&["references non-existent", "key"], ObjectMissing, Doubtful),
];

/// The cause that a message, event or log line shows, if its wording is known.
pub fn recognise(text: &str) -> Option<(Cause, Class)> {
    let text = text.to_lowercase();
    let shown = |(phrases, ..): &&Rule| phrases.iter().all(|phrase| text.contains(phrase));
    RULES.iter().find(shown).map(|&(_, cause, class)| (cause, class))
}

/// The cause of an API server's refusal. The wording comes first, since some lasting errors have a 5xx status.
pub fn recognise_answer(code: u16, message: &str) -> (Cause, Class) {
    recognise(message).unwrap_or(match code {
        400 | 422 => (InvalidObject, Lasting),
        401 => (TokenExpires, Lasting),
        403 => (AdmissionDenied, Lasting),
        404 => (ObjectMissing, Lasting),
        408 => (ConnectionTimeout, Passing),
        409 => (Conflict, Passing),
        410 => (WatchExpired, Passing),
        413 => (RequestTooLarge, Lasting),
        429 => (Throttled, Passing),
        501 => (ServerError, Lasting),
        500..600 => (ServerError, Passing),
        _ => (Unknown, Lasting),
    })
}

/// The signal behind an exit code, as a shell describes it.
pub fn signal_of(exit_code: i64) -> Option<&'static str> {
    Some(match exit_code - 128 {
        4 => "illegal instruction (SIGILL)",
        6 => "aborted (SIGABRT)",
        7 => "bus error (SIGBUS)",
        8 => "arithmetic error (SIGFPE)",
        9 => "killed (SIGKILL)",
        11 => "segmentation fault (SIGSEGV)",
        15 => "terminated (SIGTERM)",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(500, r#"failed calling webhook "a": Post "https://a": secret "a" not found"#, WebhookUnavailable, Passing)]
    #[case(400, r#"admission webhook "a" denied the request: exceeded quota"#, AdmissionDenied, Lasting)]
    #[case(500, "failed to convert new object (a/b; /v1, Kind=Secret) to proper version", InvalidObject, Lasting)]
    #[case(500, "etcdserver: request is too large", RequestTooLarge, Lasting)]
    #[case(500, "failed to create typed patch object (a/b; apps/v1, Kind=Deployment): .spec.x", InvalidObject, Lasting)]
    #[case(
        422,
        r#"Deployment.apps "a" is invalid: spec.selector: Invalid value: {}: field is immutable"#,
        Leftover,
        Lasting
    )]
    #[case(403, r#"pods "p" is forbidden: User "u" cannot get resource "pods""#, RbacDelayed, Doubtful)]
    #[case(403, r#"pods "p" is forbidden: violates PodSecurity "restricted:latest""#, PodSecurity, Lasting)]
    #[case(404, "404 page not found", CrdNotEstablished, Passing)]
    #[case(404, r#"namespaces "a" not found"#, ObjectMissing, Lasting)]
    #[case(502, "", ServerError, Passing)]
    fn the_outer_wording_decides_before_the_status(
        #[case] code: u16,
        #[case] message: &str,
        #[case] cause: Cause,
        #[case] class: Class,
    ) {
        assert_eq!(recognise_answer(code, message), (cause, class));
    }

    #[test]
    fn every_rule_can_match() {
        for (phrases, cause, class) in RULES {
            assert_eq!(recognise(&phrases.join(" ")), Some((*cause, *class)), "{phrases:?}");
        }
    }
}
