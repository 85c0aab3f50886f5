//! Expectations of what the simulated services hold in the end.

use wildmatch::WildMatch;

use super::{Expect, Played};

impl Expect {
    pub(super) fn unmet_outside(&self, played: &Played) -> Vec<String> {
        let held = if self.outside.is_empty() { Vec::new() } else { played.cluster.outside_state() };
        let check = |(pattern, wanted): (&String, &usize)| {
            let fits = WildMatch::new(pattern);
            let found: Vec<&str> = held.iter().map(String::as_str).filter(|line| fits.matches(line)).collect();
            (found.len() != *wanted).then(|| {
                format!("expected {wanted} of `{pattern}` outside the cluster, but found [{}]", found.join(", "))
            })
        };
        self.outside.iter().filter_map(check).collect()
    }
}
