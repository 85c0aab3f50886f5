//! What the conformance suite cannot compare: the simulator's timings, guesses, levers and streams.

mod api_server;
mod guesses;
mod levers;
mod scale;
mod streams;
mod support;
mod timings;
mod tokens;
mod webhooks;
