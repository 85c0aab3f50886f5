//! The `Impersonate-*` headers.

use http::HeaderMap;
use percent_encoding::percent_decode_str;

use super::{
    ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, User, account_of,
    rbac::{Access, Target},
    require,
};
use crate::sim::{
    json::Str,
    status::{Result, Status},
    world::World,
};

/// The user that `requester` asks to act as, if they may.
pub fn apply(world: &World, requester: User, headers: &HeaderMap) -> Result<User> {
    let values = |name: &str| -> Vec<Str> {
        headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()).into()).collect()
    };
    let first = |name: &str| values(name).into_iter().next().unwrap_or_default();
    let (name, uid, groups) = (first("impersonate-user"), first("impersonate-uid"), values("impersonate-group"));
    let extra = headers.keys().filter_map(|header| {
        let key = header.as_str().strip_prefix("impersonate-extra-")?;
        Some((percent_decode_str(key).decode_utf8_lossy().into(), values(header.as_str())))
    });
    let mut user = User { name, uid, groups, extra: extra.collect() };
    if user == User::default() {
        return Ok(requester);
    }
    if user.name.is_empty() {
        return Err(nobody_named(&user));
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

fn nobody_named(user: &User) -> Status {
    let groups = user.groups.iter().map(|group| format!("{{Group  {group}    }}"));
    let extra = user.extra.iter().flat_map(|(key, values)| {
        values.iter().map(move |value| format!("{{UserExtra  {value}  authentication.k8s.io/v1  {key}}}"))
    });
    let uid = (!user.uid.is_empty()).then(|| format!("{{UID  {}  authentication.k8s.io/v1  }}", user.uid));
    let requested: Vec<String> = groups.chain(extra).chain(uid).collect();
    Status::internal(&format!("requested [{}] without impersonating a user", requested.join(" ")))
}
