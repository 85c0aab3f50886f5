//! The built-in plan `platform`, and the kinds of step that came with it. `scripts/test-platform` runs the ignored tests.

mod argocd;
#[path = "../outside/cloudflare.rs"]
mod cloudflare;
mod end_to_end;
mod forward;
mod helm;
mod plan;
#[allow(dead_code, reason = "it is the outside tests' too")]
#[path = "../outside/servers.rs"]
mod servers;
mod support;
mod vault;
mod world;
