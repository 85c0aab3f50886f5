//! Finding who and where in text: people, accounts, hosts and addresses.

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, Ipv6Addr},
    ops::Range,
};

use super::{COMMON_WORDS, Sort, Span, groups_of};
use crate::{cause::Wording, import::pattern::pattern};

/// Domains that everyone shares, and those set aside for examples. Any other host is taken to be private.
const PUBLIC: &str = "example.test example.com example.org example.net localhost svc cluster.local kubernetes.default \
    k8s.io x-k8s.io kubernetes.io helm.sh golang.org go.dev gopkg.in github.com githubusercontent.com gitlab.com \
    docker.io docker.com ghcr.io quay.io gcr.io pkg.dev ecr.aws mcr.microsoft.com google.com googleapis.com gke.io \
    aws.com k8s.aws azure.com terraform.io opentofu.org hashicorp.com letsencrypt.org cloudflare.com fluxcd.io \
    argoproj.io cert-manager.io jetstack.io coreos.com cattle.io rancher.io k3s.io k3d.io istio.io projectcalico.org \
    tigera.io openshift.io bitnami.com kubesquall.dev java.net java.io";

/// Domains below which each customer has names of their own. The domain stays, since it says which cloud this is.
const PROVIDERS: &str = "eks.amazonaws.com s3.amazonaws.com amazonaws.com compute.internal ec2.internal azmk8s.io \
    azurecr.io blob.core.windows.net k8s.ondigitalocean.com linodelke.net vultr-k8s.com github.io";

/// Where clusters put the `kubernetes` Service, which tells a call to the API server from any other.
const WELL_KNOWN: [&str; 6] = ["10.96.0.1", "10.43.0.1", "10.100.0.1", "10.0.0.1", "172.20.0.1", "172.30.0.1"];

macro_rules! host {
    () => {
        r"([A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?)"
    };
}

pub fn find(text: &str, groups: &BTreeSet<String>) -> Vec<Span> {
    let is_personal = |found: &regex::Match<'_>| {
        // In `https://user:password@host`, the password and the host are each replaced as what they are.
        let before = &text[text.ceil_char_boundary(found.start().saturating_sub(200))..found.start()];
        !found.as_str().starts_with("git@") && !pattern!(r"://[^\s/]*:$").is_match(before)
    };
    let emails =
        pattern!(r"[\w.%+-]+(?:@|%40)[A-Za-z][A-Za-z0-9-]*(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b").find_iter(text);
    let accounts = pattern!(concat!(
        r#"(?:^|[\s:/"'=(\[`])(\d{12})\b|\bprojects/([a-z][a-z0-9-]{4,}|\d{6,})|\bgke_([a-z][a-z0-9-]+)_"#,
        r"|(?:gcr\.io|pkg\.dev|gce:/)/([a-z][a-z0-9-]+)/",
        r"|@([a-z][a-z0-9-]+)\.iam\.gservice|\b([a-z][a-z0-9-]+)\.svc\.id\.goog",
        r#"|--(?:project|subscription|tenant-id|client-id|profile|resource-group)[= ]["']?([\w-]{4,})"#,
        r"|(?i-u:\b(?:project|account|subscription|tenant|client|org|organization)[_ -]?id",
        r#"|\bproject)["']?(?: *[:=] *["']?| ["'\[])([\w-]{5,})"#,
        r#"|(?i-u:subscriptions?|tenants?|microsoftonline\.com|windows\.net)[/ :='"]+([0-9a-fA-F-]{36})"#,
        r"|(?i-u:/resourceGroups/)([\w.-]+)|\b(ocid1\.[\w.-]+)",
    ));
    let users = pattern!(concat!(
        r#"(?:/home|/Users)/([^/\s"':,;)]+)|\\Users\\([^\\\n"]{1,40})\\|\\Users\\([^\\\s"]+)"#,
        r"|(?:^|[\s\[(])([\w.-]+)@[\w.-]+(?::[~/]| [^\s\]]*\][$#]| \S+ [%$] )",
        r#"|:(?:user|assumed-role/[\w+=,.@-]+)/([\w+=,.@-]+)"#,
    ));
    let is_own = |place: &Range<usize>| {
        !COMMON_WORDS.contains(&&text[place.clone()]) && !text[place.clone()].starts_with(['.', '$', '<'])
    };
    let mut spans: Vec<Span> = emails.filter(is_personal).map(|found| (found.range(), Sort::Email)).collect();
    spans.extend(groups_of(accounts, text).map(|place| (place, Sort::Account)));
    spans.extend(groups_of(users, text).filter(is_own).map(|place| (place, Sort::User)));
    spans.extend(hosts(text, groups).map(|place| (place, Sort::Host)));
    spans.extend(addresses(text).map(|place| (place, Sort::Address)));
    spans
}

/// The API groups, webhooks and provisioners that a text names. They are dotted like hosts, and a scenario needs them.
pub fn groups(text: &str) -> impl Iterator<Item = String> {
    let named = pattern!(concat!(
        r#"(?:^|[\s"'\[(,=]|/apis/)"#,
        host!(),
        r#"/v\d+(?:(?:alpha|beta)\d+)?(?:$|[^\w.])|\bv\d+(?:(?:alpha|beta)\d+)?\."#,
        host!(),
        r#"|(?:webhook|provisioner|API group|[Pp]olicy):? ["']?"#,
        host!(),
        r#"|\b(?:[A-Z]\w+|[a-z]+s)\."#,
        host!(),
        r#" "[^"]+" (?:is|not|already)|\.k8s\.io[ /]"?[a-z]+\."#,
        host!(),
    ));
    groups_of(named, text).map(|place| text[place].to_owned()).filter(|group| group.contains('.'))
}

/// The provider's domain that a host is below.
pub fn provider(host: &str) -> Option<&'static str> {
    PROVIDERS.split_whitespace().find(|domain| is_within(host, domain))
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn hosts(text: &str, groups: &BTreeSet<String>) -> impl Iterator<Item = Range<usize>> {
    let dialled = pattern!(concat!(
        r"(?:[a-z]://(?:[^\s/@]+@)?|\blookup |\bdial tcp |\bto the server |\bresolve host(?:name)?:? ",
        r#"|\bconnect to host |\bhost=['"]"#,
        r#"|\bNode: +|\bnodeName"?: *"?|/hostname[=:] ?"?|\bassigned \S+ to |\bnode/|\bgit@|[\w.-]@)"#,
        host!(),
    ));
    let certified = pattern!(r"certificate is valid for ([\w., *-]+, not [\w.-]+)");
    let of_nodes = pattern!(
        r"\b(?:ip(?:-\d{1,3}){4}|gke-[a-z0-9-]+-[0-9a-f]{8}-[a-z0-9]{4}|aks-[a-z0-9]+-\d{8}-vmss[a-z0-9]{6})\b"
    );
    let dotted = pattern!(concat!(
        r"\b(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+(?:com|net|org|io|dev|app|cloud|tech|ai|co|biz|info|edu|gov|mil|xyz|eu",
        r"|de|fr|uk|nl|ch|at|se|no|dk|fi|es|it",
        r"|ru|cn|jp|kr|br|au|ca|us|nz|internal|intern|intranet|intra|corp|lan|local|localdomain|home|private|arpa",
        r"|lab|prod|test|invalid|example)\b",
    ));
    let is_private = |place: &Range<usize>| {
        let host = text[place.clone()].to_lowercase();
        let is_shared =
            PUBLIC.split_whitespace().any(|domain| is_within(&host, domain)) || provider(&host) == Some(&host);
        let is_replaced = pattern!(r"^(?:host-\d+\b|[\d.]+$|node-\d+$|sha\d+$|v?\d+\.\d+)").is_match(&host)
            && provider(&host).is_none_or(|_| host.starts_with("host-"));
        let says_so = pattern!(r"\.(?:internal|intranet|corp|private|prod|staging)\.").is_match(&host);
        (!is_shared || (says_so && !host.contains(".svc"))) && !is_replaced && !Wording::uses(&host)
    };
    // Only a URL with a scheme of the network's names a host; `containerd://` is followed by an id.
    let is_dialled = |place: &Range<usize>| {
        let before = &text[..place.start];
        let is_id =
            ["containerd://", "docker://", "cri-o://", "pullable://"].iter().any(|scheme| before.ends_with(scheme));
        let is_prompt = pattern!(r"^(?::[~/]| [^\s\]]*\][$#]| \S+ [%$] )").is_match(&text[place.end..]);
        !is_id
            && (!before.ends_with('@')
                || is_prompt
                || text[place.clone()].contains('.')
                || text[place.end..].starts_with([':', '/']))
    };
    let mut places: Vec<_> = groups_of(dialled, text).filter(is_dialled).collect();
    for list in groups_of(certified, text) {
        let names = pattern!(r"[\w-]+(?:\.[\w-]+)*").find_iter(&text[list.clone()]);
        places.extend(names.map(|name| list.start + name.start()..list.start + name.end()));
    }
    places.extend(of_nodes.find_iter(text).map(|found| found.range()));
    let is_a_host = |found: &regex::Match<'_>| {
        let (name, after) = (found.as_str(), &text[found.end()..]);
        let is_code = pattern!(r"^(?:\.?[\w(]|-\w|\[)").is_match(after);
        let mut domains = std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1));
        !is_code && !domains.any(|domain| groups.contains(domain))
    };
    places.extend(dotted.find_iter(text).filter(is_a_host).map(|found| found.range()));
    places.retain(is_private);
    places.into_iter()
}

fn addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_private = |found: &regex::Match<'_>| {
        let word = found.as_str();
        let v4 = |address: Ipv4Addr| {
            !(address.is_loopback()
                || address.is_unspecified()
                || word.starts_with("192.0.2.")
                || WELL_KNOWN.contains(&word))
        };
        let is_long = word.split(':').filter(|group| !group.is_empty()).count() >= 2
            && word.contains(|letter: char| letter.is_ascii_digit());
        let is_alone = !text[..found.start()].ends_with(char::is_alphanumeric)
            && !text[found.end()..].starts_with(char::is_alphanumeric);
        (word.parse().is_ok_and(v4) && !text[..found.start()].ends_with('v'))
            || (word.parse::<Ipv6Addr>().is_ok() && is_long && is_alone && !word.starts_with("2001:db8:"))
    };
    let v4 = pattern!(r"\d{1,3}(?:\.\d{1,3}){3}").find_iter(text);
    let v6 = pattern!(r"\b[0-9a-fA-F]{1,4}(?:::?[0-9a-fA-F]{1,4}){1,7}").find_iter(text);
    v4.chain(v6).filter(is_private).map(|found| found.range()).collect::<Vec<_>>().into_iter()
}
