//! The `Impersonate-*` headers.

use http::HeaderMap;
use percent_encoding::percent_decode_str;

use super::{
    ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, User, account_of,
    rbac::{Access, Target},
    require,
};
use crate::sim::{json::Str, status::Result, world::World};

fn requested(headers: &HeaderMap) -> User {
    let values = |name: &str| -> Vec<Str> {
        headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()).into()).collect()
    };
    let first = |name: &str| values(name).into_iter().next().unwrap_or_default();
    let (name, uid, groups) = (first("impersonate-user"), first("impersonate-uid"), values("impersonate-group"));
    let extra = headers.keys().filter_map(|header| {
        let key = header.as_str().strip_prefix("impersonate-extra-")?;
        Some((percent_decode_str(key).decode_utf8_lossy().into(), values(header.as_str())))
    });
    User { name, uid, groups, extra: extra.collect() }
}

/// The user that `requester` asks to act as, if they may.
pub fn apply(world: &World, requester: User, headers: &HeaderMap) -> Result<User> {
    let mut user = requested(headers);
    if user.name.is_empty() {
        return Ok(requester);
    }

    let may = |group, resource, subresource, namespace, name| {
        let target = Target::Resource { group, resource, subresource, namespace, name };
        require(world, &requester, &Access { verb: "impersonate", target })
    };
    let account = account_of(&user.name);
    match account {
        Some((namespace, name)) => may("", "serviceaccounts", "", namespace, name)?,
        None => may("", "users", "", "", &user.name)?,
    }
    user.groups.iter().try_for_each(|group| may("", "groups", "", "", group))?;
    for (key, values) in &user.extra {
        values.iter().try_for_each(|value| may("authentication.k8s.io", "userextras", key, "", value))?;
    }
    if !user.uid.is_empty() {
        may("authentication.k8s.io", "uids", "", "", &user.uid)?;
    }

    if let (Some((namespace, name)), true) = (account, user.groups.is_empty()) {
        user.groups = User::service_account(namespace, name).groups;
    }
    let implied = if user.name == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED };
    if !user.is_in(implied) && !user.is_in(UNAUTHENTICATED) {
        user.groups.push(implied.into());
    }
    Ok(user)
}

/// The complaint about a request that asks for groups or other traits, but for no user.
pub fn incomplete_impersonation(headers: &HeaderMap) -> Option<String> {
    let user = Some(requested(headers)).filter(|user| user.name.is_empty() && *user != User::default())?;
    let groups = user.groups.iter().map(|group| format!("{{Group  {group}    }}"));
    let extra = user.extra.iter().flat_map(|(key, values)| {
        values.iter().map(move |value| format!("{{UserExtra  {value}  authentication.k8s.io/v1  {key}}}"))
    });
    let uid = (!user.uid.is_empty()).then(|| format!("{{UID  {}  authentication.k8s.io/v1  }}", user.uid));
    let requested: Vec<String> = groups.chain(extra).chain(uid).collect();
    Some(format!("requested [{}] without impersonating a user", requested.join(" ")))
}
