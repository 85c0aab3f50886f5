//! Every scenario on every one of its clouds, as a test of its own.

kubesquall::scenario_tests!("scenarios");
