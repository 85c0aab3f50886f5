//! The API server's HTTP face.

mod body;
mod components;
mod custom_openapi;
mod discovery;
mod format;
mod list;
mod openapi;
mod options;
mod server;
mod watch;
mod writes;

use std::{sync::Arc, time::Duration};

use format::{Format, Reply};
use http::{HeaderValue, Method, StatusCode, header};
use options::Query;

use super::{
    Simulator,
    auth::{self, User},
    json::{Json, format_str},
    kinds::syntax,
    registry::ResourceType,
    resource::{API_SERVICES, CRDS, ENDPOINTS, Resource, SERVICES},
    runtime,
    status::{Result, Status},
    world::World,
};
use crate::{
    request::{RequestInfo, Verb},
    trace::Event,
    wire::{self, Request, Response},
};

/// Creations wait this long while a definition is new, so that every API server of a real cluster has seen it.
const NEW_DEFINITION_HOLD: Duration = Duration::from_secs(2);
const NEW_DEFINITION_SECONDS: i64 = 5;

/// An authorized request for a resource that is served.
pub struct Call {
    pub request: Request,
    pub info: RequestInfo,
    pub query: Query,
    pub user: User,
    pub kind: Arc<ResourceType>,
}

enum Route {
    Resource(User, Arc<ResourceType>),
    Answered(Response),
}

pub async fn answer(sim: &Simulator, request: Request) -> Response {
    let (info, query) = (RequestInfo::parse(request.method(), request.uri()), Query::of(request.uri()));
    let format = Format::plain(&request, &query);
    let result = match query.check_timeout().and_then(|()| sim.with(|world| route(world, &request, &info))) {
        Ok(Route::Answered(response)) => Ok(response),
        Ok(Route::Resource(user, kind)) => serve(sim, Call { request, info, query, user, kind }).await,
        Err(status) => Err(status),
    };
    let mut response = result.unwrap_or_else(|status| {
        if status.code == StatusCode::NOT_IMPLEMENTED {
            sim.with(|world| world.trace.record(Event::Gap { detail: status.message.clone() }));
        }
        format.refuse(&status)
    });
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache, private"));
    response
}

fn route(world: &mut World, request: &Request, info: &RequestInfo) -> Result<Route> {
    if let Some(why) = auth::incomplete_impersonation(request.headers()) {
        let text = format!(
            "Internal Server Error: {:?}: {why}\n",
            request.uri().path_and_query().map_or("", |path| path.as_str())
        );
        return Ok(Route::Answered(wire::respond_text(StatusCode::INTERNAL_SERVER_ERROR, text)));
    }
    let user = auth::check(world, request, info)?;
    if let Some(service) = aggregated(world, &info.group, &info.version) {
        return match (service.holds("Available"), info.resource.is_empty()) {
            (false, _) => {
                Ok(Route::Answered(wire::respond_text(StatusCode::SERVICE_UNAVAILABLE, "service unavailable\n")))
            }
            (true, true) => discovery::answer(world, request, info).map(Route::Answered),
            (true, false) => Err(Status::not_modelled(&format!("the aggregated API {}/{}", info.group, info.version))),
        };
    }
    if info.resource.is_empty() {
        return match request.uri().path().split('/').nth(1) {
            Some("api" | "apis") => discovery::answer(world, request, info),
            Some("openapi") => Ok(openapi::answer(world, request)),
            _ => server::answer(request),
        }
        .map(Route::Answered);
    }
    let found = world.registry.find(&Resource::new(&info.group, &info.resource), &info.version);
    match found.filter(|kind| is_addressed(kind, info, request)) {
        Some(kind) => Ok(Route::Resource(user, kind.clone())),
        None if !found.is_some_and(|kind| kind.is_custom()) && discovery::is_built_in_path(info) => {
            Err(Status::no_such_resource())
        }
        None => match found {
            Some(kind) if kind.entry(&info.subresource).is_none() => Err(Status::not_found(&kind.resource, &info.name)),
            _ => Ok(Route::Answered(page_not_found())),
        },
    }
}

/// The APIService that sends a group's version to another server, if there is one.
fn aggregated<'a>(world: &'a World, group: &str, version: &str) -> Option<&'a Json> {
    let service = world.store.get(API_SERVICES, "", &format_str!("{version}.{group}"));
    service.filter(|service| !service["spec"]["service"].is_null())
}

/// Whether the path has the parts that the resource's scope calls for, and no more.
fn is_addressed(kind: &ResourceType, info: &RequestInfo, request: &Request) -> bool {
    let is_in_scope = match (kind.namespaced, info.namespace.is_empty()) {
        (true, true) => info.name.is_empty() && (!kind.is_custom() || matches!(info.verb, Verb::List | Verb::Watch)),
        (namespaced, outside) => namespaced != outside,
    };
    let is_last = matches!(info.subresource.as_str(), "" | "proxy")
        || request.uri().path().trim_end_matches('/').ends_with(info.subresource.as_str());
    is_in_scope && is_last && kind.entry(&info.subresource).is_some()
}

fn page_not_found() -> Response {
    wire::respond_text(StatusCode::NOT_FOUND, "404 page not found\n")
}

async fn serve(sim: &Simulator, call: Call) -> Result<Response> {
    call.check_method()?;
    match (call.info.resource.as_str(), call.info.subresource.as_str()) {
        ("pods", "exec") => {
            sim.with_calls(|world| writes::admit_exec(world, &call)).await?;
            return runtime::exec(sim, &call.request, &call.info);
        }
        ("pods", "log") => return runtime::log(sim, &call.request, &call.info),
        ("pods", "portforward") => return super::services::port_forward(sim, &call.request, &call.info),
        (_, "attach" | "proxy") => return Err(sim.with(|world| unreachable_backend(world, &call))),
        _ => {}
    }
    let format = Format::negotiate(&call)?;
    call.check_name()?;
    let mut warnings: Vec<String> = deprecation(&call.kind).into_iter().collect();
    let result = match call.info.verb {
        _ if call.kind.resource.parts() == ("", "componentstatuses") => {
            components::answer(&call).and_then(|reply| format.reply(sim, &call, reply))
        }
        Verb::Watch => watch::answer(sim, call, format.clone()).await,
        Verb::Get => list::get(sim, &call).await.and_then(|reply| format.reply(sim, &call, reply)),
        Verb::List => list::list(sim, &call).await.and_then(|reply| format.reply(sim, &call, reply)),
        _ => write(sim, &call, &mut warnings).await.and_then(|reply| format.reply(sim, &call, reply)),
    };
    let mut response = match result {
        Err(status) if status.code != StatusCode::NOT_IMPLEMENTED => format.refuse(&status),
        result => result?,
    };
    format::warn(&mut response, &warnings);
    Ok(response)
}

/// Why a request for `attach` or `proxy` gets no further. Nothing that would answer one is modelled.
fn unreachable_backend(world: &World, Call { info, kind, .. }: &Call) -> Status {
    // A proxy's name is `[SCHEME:]NAME[:PORT]`.
    let parts: Vec<&str> = info.name.split(':').collect();
    let name = parts[usize::from(parts.len() == 3)];
    let holder = if kind.stored == *SERVICES { ENDPOINTS } else { &kind.stored };
    match (world.store.get(holder, &info.namespace, name), &*info.resource, &*info.subresource) {
        // A real API server is its own Service's endpoint.
        (None, "services", _) if info.namespace == "default" && name == "kubernetes" => {
            Status::not_modelled("services/proxy")
        }
        (None, ..) => Status::not_found(&kind.resource, name),
        (Some(pod), "pods", "attach") if pod["spec"]["nodeName"].is_null() => {
            Status::bad_request(format!("pod {name} does not have a host assigned"))
        }
        (Some(pod), "pods", "proxy") if pod["status"]["podIP"].is_null() => Status::bad_request("address not allowed"),
        (_, resource, subresource) => Status::not_modelled(&format!("{resource}/{subresource}")),
    }
}

async fn write(sim: &Simulator, call: &Call, warnings: &mut Vec<String>) -> Result<Reply> {
    if call.info.verb == Verb::Create && call.kind.is_custom() && sim.with(|world| is_newly_defined(world, &call.kind))
    {
        sim.0.clock.sleep(NEW_DEFINITION_HOLD).await;
    }
    let before = warnings.len();
    sim.with_calls(|world| {
        warnings.truncate(before);
        writes::perform(world, call, warnings)
    })
    .await
}

fn definition<'a>(world: &'a World, kind: &ResourceType) -> Option<&'a Json> {
    world.store.get(CRDS, "", kind.definition.as_ref()?.crd.name())
}

fn is_newly_defined(world: &World, kind: &ResourceType) -> bool {
    let established =
        definition(world, kind).and_then(|crd| crd.condition("Established")?["lastTransitionTime"].as_time());
    let age = established.map(|time| world.clock.now().duration_since(time).as_secs());
    !world.config.hurried && age.is_some_and(|age| age < NEW_DEFINITION_SECONDS)
}

fn deprecation(kind: &ResourceType) -> Option<String> {
    let Some(definition) = &kind.definition else {
        return match kind.kind.as_str() {
            "ComponentStatus" => Some("v1 ComponentStatus is deprecated in v1.19+".into()),
            "Endpoints" => Some("v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice".into()),
            _ => None,
        };
    };
    if !definition.version["deprecated"].is_true() {
        return None;
    }
    if let Some(own) = definition.version["deprecationWarning"].as_str() {
        return Some(own.into());
    }
    let current = definition.crd["spec"]["versions"].items().iter();
    let current = current.filter(|version| version["served"].is_true() && !version["deprecated"].is_true());
    let newest = current.map(|version| version["name"].str()).min_by_key(|name| discovery::precedence(name));
    let advice = newest
        .filter(|newest| discovery::precedence(newest) < discovery::precedence(&kind.version))
        .map(|newest| format!("; use {}/{newest} {}", kind.resource.group, kind.kind));
    Some(format!("{} {} is deprecated{}", kind.api_version, kind.kind, advice.unwrap_or_default()))
}

impl Call {
    fn check_name(&self) -> Result<()> {
        let (name, complaints) = (&self.info.name, syntax::path_segment(&self.info.name).join(";"));
        if complaints.is_empty() {
            Ok(())
        } else {
            Err(Status::bad_request(format!("Name parameter invalid: {name:?}: {complaints}")))
        }
    }

    fn check_method(&self) -> Result<()> {
        let Self { info, kind, request, .. } = self;
        let has_target = match info.verb {
            Verb::Get | Verb::List | Verb::Watch => request.method() == Method::GET,
            Verb::Create => info.name.is_empty() == info.subresource.is_empty(),
            Verb::Update | Verb::Patch => !info.name.is_empty(),
            Verb::Delete | Verb::DeleteCollection => true,
        };
        let is_everywhere = kind.namespaced && info.namespace.is_empty();
        if has_target && kind.allows(&info.subresource, info.verb.into()) && !(is_everywhere && info.verb.writes()) {
            return Ok(());
        }
        Err(match info.verb {
            _ if !kind.is_custom() => Status::method_not_allowed(),
            Verb::Update | Verb::Patch if info.name.is_empty() => Status::bad_request("name must be provided"),
            verb => Status::unsupported_verb(&kind.resource, verb.into()),
        })
    }
}
