//! From the wording of Kubernetes to a [`Cause`].

use super::{
    Cause::{self, *},
    Wording,
};

/// Whether trying again can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Time usually fixes it.
    Passing,
    /// It is usually lasting, but a sound install can show it for a few seconds.
    Doubtful,
    /// It will not change until someone acts.
    Lasting,
}

use Class::{Lasting, Passing};

/// The cause that a cluster's answer, event or status shows, if its wording is known.
pub fn recognise(text: &str) -> Option<(Cause, Class)> {
    let wording = Wording::built_in();
    wording.matching(&wording.hits(text)).find_map(|(_, rule)| rule.cause.zip(rule.class))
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

    use super::{Class::Doubtful, *};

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
}
