//! The schedules of CronJobs, with the errors that the API server gives for bad ones.

use std::{str::FromStr, time::Duration};

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Duration),
    /// Minutes, hours, days of the month, months and days of the week.
    At([Field; 5]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Field {
    /// One bit for each value.
    values: u64,
    is_star: bool,
}

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// The least and the most of each field, and the names of its values from the least.
const BOUNDS: [(u64, u64, &[&str]); 5] = [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, MONTHS), (0, 6, DAYS)];

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(period) = text.strip_prefix("@every ") {
            let parsed = period.parse::<kube::core::Duration>();
            let period =
                parsed.map_err(|_| format!("failed to parse duration {text}: time: invalid duration {period:?}"))?;
            return Ok(Self::Every(Duration::from_secs(Duration::from(period).as_secs().max(1))));
        }
        let text = match text {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.starts_with('@') => return Err(format!("unrecognized descriptor: {text}")),
            _ => text,
        };
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.len() != BOUNDS.len() {
            return Err(format!("expected exactly 5 fields, found {}: [{}]", words.len(), words.join(" ")));
        }
        let mut fields = [Field::default(); 5];
        for ((field, word), bounds) in fields.iter_mut().zip(words).zip(BOUNDS) {
            word.split(',').filter(|range| !range.is_empty()).try_for_each(|range| field.add(range, bounds))?;
        }
        Ok(Self::At(fields))
    }
}

fn number(text: &str) -> Result<u64, String> {
    let bad = |_| format!("failed to parse int from {text}: strconv.Atoi: parsing {text:?}: invalid syntax");
    let number: i64 = text.parse().map_err(bad)?;
    u64::try_from(number).map_err(|_| format!("negative number ({number}) not allowed: {text}"))
}

impl Field {
    fn add(&mut self, range: &str, (least, most, names): (u64, u64, &[&str])) -> Result<(), String> {
        let value = |text: &str| match names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
            Some(position) => Ok(least + position as u64),
            None => number(text),
        };
        let parts: Vec<&str> = range.split('/').collect();
        let ends: Vec<&str> = parts[0].split('-').collect();
        let (first, last) = match ends[..] {
            ["*" | "?", ..] => (least, most),
            [only] => (value(only)?, if parts.len() > 1 { most } else { value(only)? }),
            [first, last] => (value(first)?, value(last)?),
            _ => return Err(format!("too many hyphens: {range}")),
        };
        let step = match parts[..] {
            [_] => 1,
            [_, step] => number(step)?,
            _ => return Err(format!("too many slashes: {range}")),
        };
        let complaint = if first < least {
            format!("beginning of range ({first}) below minimum ({least})")
        } else if last > most {
            format!("end of range ({last}) above maximum ({most})")
        } else if first > last {
            format!("beginning of range ({first}) beyond end of range ({last})")
        } else if step == 0 {
            "step of range should be a positive number".into()
        } else {
            self.values |= (first..=last).step_by(step as usize).map(|value| 1 << value).sum::<u64>();
            self.is_star |= matches!(ends[0], "*" | "?") && step == 1;
            return Ok(());
        };
        Err(format!("{complaint}: {range}"))
    }

    fn has(self, value: i8) -> bool {
        self.values >> value & 1 == 1
    }
}

impl Schedule {
    /// The first time after `time`, if there is one within five years.
    pub fn after(&self, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let [minutes, hours, days, months, weekdays] = match self {
            Self::Every(period) => return time.checked_add(*period).ok(),
            Self::At(fields) => *fields,
        };
        let is_due = |date: &Date| {
            let (by_day, by_weekday) = (days.has(date.day()), weekdays.has(date.weekday().to_sunday_zero_offset()));
            // Where both kinds of day are given, either will do.
            months.has(date.month())
                && if days.is_star || weekdays.is_star { by_day && by_weekday } else { by_day || by_weekday }
        };
        let local = zone.to_datetime(time);
        let times_of = |date: Date| {
            let hours = (0..24).filter(move |&hour| hours.has(hour) && (date, hour) >= (local.date(), local.hour()));
            hours.flat_map(move |hour| {
                (0..60).filter(move |&minute| minutes.has(minute)).map(move |minute| date.at(hour, minute, 0, 0))
            })
        };
        let times = local.date().series(1.day()).take(5 * 366).filter(is_due).flat_map(times_of);
        times.filter(|due| *due > local).filter_map(|due| zone.to_timestamp(due).ok()).find(|due| *due > time)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("*/20 * * * *", Some("2026-01-01T00:40:00Z"))]
    #[case("5 3 * feb-apr *", Some("2026-02-01T03:05:00Z"))]
    #[case("0 0 20 * MON", Some("2026-01-05T00:00:00Z"))]
    #[case("@every 1m30s", Some("2026-01-01T00:21:30Z"))]
    #[case("0 0 30 2 *", None)]
    fn finds_the_next_time(#[case] schedule: Schedule, #[case] expected: Option<&str>) {
        let next = schedule.after("2026-01-01T00:20:00Z".parse().unwrap(), &TimeZone::UTC);
        assert_eq!(next.map(|next| next.to_string()).as_deref(), expected);
    }
}
