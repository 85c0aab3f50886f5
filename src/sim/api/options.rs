//! A request's query parameters, and the options of writes.

use http::{Uri, header};

use super::Call;
use crate::{
    request::Verb,
    sim::{
        field_error::{FieldError, quoted},
        json::{Json, Str, json},
        status::{Result, Status},
        write::{DeleteOptions, FieldValidation, Propagation},
    },
};

const LONGEST_MANAGER: usize = 128;

pub struct Query(Vec<(Str, Str)>);

impl Query {
    pub fn of(uri: &Uri) -> Self {
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        Self(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Empty if absent.
    pub fn text<'a>(&'a self, key: &'a str) -> &'a str {
        self.all(key).next().unwrap_or_default()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.all(key).next().map(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    pub fn number(&self, key: &str) -> Result<Option<i64>> {
        let unreadable =
            |text| Status::bad_request(format!("strconv.ParseInt: parsing {}: invalid syntax", quoted(text)));
        self.all(key).next().map(|text| text.parse().map_err(|_| unreadable(text))).transpose()
    }

    pub fn check_timeout(&self) -> Result<()> {
        let text = self.text("timeout");
        let why = match text.parse::<f64>() {
            _ if text.is_empty() || text.parse::<kube::core::Duration>().is_ok() => return Ok(()),
            Ok(_) => "missing unit in duration",
            Err(_) => "invalid duration",
        };
        Err(Status::bad_request(format!("invalid timeout specified in the request URL - time: {why} {}", quoted(text))))
    }

    /// The parameters of a DELETE that has no body, as the body would give them.
    pub fn delete_options(&self) -> Result<Json> {
        let mut options = json!({"dryRun": self.all("dryRun").collect::<Json>()});
        options.set_or_remove("gracePeriodSeconds", self.number("gracePeriodSeconds")?);
        options.set_or_remove("orphanDependents", self.flag("orphanDependents"));
        options.set_or_remove("propagationPolicy", self.all("propagationPolicy").next());
        for key in ["uid", "resourceVersion"] {
            options.at("preconditions").set_or_remove(key, self.all(key).next());
        }
        Ok(options)
    }
}

/// Refuses options of that kind, such as `ListOptions`, if anything is wrong with them.
pub fn check(kind: &str, errors: &[FieldError]) -> Result<()> {
    if errors.is_empty() { Ok(()) } else { Err(Status::invalid("meta.k8s.io", kind, "", errors)) }
}

fn dry_run_error(values: &Json) -> Option<FieldError> {
    values.items().iter().any(|value| value != "All").then(|| FieldError::unsupported("dryRun", values, &["All"]))
}

/// The options of a create, an update or a patch.
pub struct WriteOptions {
    pub manager: String,
    pub dry_run: bool,
    pub validation: FieldValidation,
    pub force: bool,
}

impl WriteOptions {
    pub fn of(call: &Call, is_apply: bool) -> Result<Self> {
        let (query, mut errors) = (&call.query, Vec::new());
        let (manager, force) = (query.text("fieldManager"), query.flag("force"));
        if is_apply && manager.is_empty() {
            errors.push(FieldError::required("fieldManager", "is required for apply patch"));
        }
        if call.info.verb == Verb::Patch && !is_apply && force.is_some() {
            errors.push(FieldError::forbidden("force", "may not be specified for non-apply patch"));
        }
        if manager.len() > LONGEST_MANAGER {
            errors.push(FieldError::too_long("fieldManager", LONGEST_MANAGER));
        }
        for (position, letter) in manager.char_indices().filter(|(_, letter)| letter.is_control()) {
            let detail = format!("invalid character U+{:04X} (at position {position})", letter as u32);
            errors.push(FieldError::invalid("fieldManager", manager, &detail));
        }
        let dry_run: Json = query.all("dryRun").collect();
        errors.extend(dry_run_error(&dry_run));
        let validation = match query.text("fieldValidation") {
            "Ignore" => FieldValidation::Ignore,
            "Strict" => FieldValidation::Strict,
            "" | "Warn" => FieldValidation::Warn,
            other => {
                errors.push(FieldError::unsupported("fieldValidation", other, &["", "Ignore", "Strict", "Warn"]));
                FieldValidation::Warn
            }
        };
        let kind = match call.info.verb {
            Verb::Create => "CreateOptions",
            Verb::Update => "UpdateOptions",
            _ => "PatchOptions",
        };
        check(kind, &errors)?;
        let agent = super::body::header(&call.request, header::USER_AGENT).split('/').next().unwrap_or_default();
        let manager = [manager, agent, "unknown"].into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let manager = manager.chars().take(LONGEST_MANAGER).collect();
        Ok(Self { manager, dry_run: !dry_run.items().is_empty(), validation, force: force.unwrap_or_default() })
    }
}

/// Reads a `metav1.DeleteOptions`.
pub fn deletion(options: &Json) -> Result<DeleteOptions> {
    let (policy, orphan, mut errors) =
        (&options["propagationPolicy"], options["orphanDependents"].as_bool(), Vec::new());
    if orphan.is_some() && !policy.is_null() {
        let detail = "orphanDependents and deletionPropagation cannot be both set";
        errors.push(FieldError::invalid("propagationPolicy", policy, detail));
    }
    let propagation = policy.str().parse().ok();
    if propagation.is_none() && !policy.is_null() {
        errors.push(FieldError::unsupported(
            "propagationPolicy",
            policy,
            &["Foreground", "Background", "Orphan", "nil"],
        ));
    }
    errors.extend(dry_run_error(&options["dryRun"]));
    check("DeleteOptions", &errors)?;
    let precondition = |key: &str| options["preconditions"][key].as_str().map(Str::from);
    Ok(DeleteOptions {
        propagation: propagation
            .or(orphan.map(|orphan| if orphan { Propagation::Orphan } else { Propagation::Background })),
        grace_seconds: options["gracePeriodSeconds"].as_int(),
        uid: precondition("uid"),
        resource_version: precondition("resourceVersion"),
    })
}
