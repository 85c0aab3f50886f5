//! What a report shows: its causes with the root first, or else only symptoms.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    Report,
    broken::{self, Broken},
    describe,
    excerpt::excerpt,
    messages::{mend, messages},
    origin,
    pattern::{capture, head, pattern},
    privacy::Privacy,
    read::Dump,
    stage::Facts,
};
use crate::{
    cause::{Cause, Hits, Rule, Wording},
    fault::Entry,
};

/// The most lines that are quoted for one cause, and the most bytes of each.
const QUOTED: (usize, usize) = (3, 360);

const USUAL_QUESTIONS: [&str; 2] = [
    "kubectl get pods --all-namespaces --output wide",
    "kubectl get events --all-namespaces --field-selector type=Warning",
];

/// How a report is read.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The rules, instead of the built-in ones.
    pub wording: Option<&'a Wording>,
    /// Leaves names, addresses and ids as they are. Secrets are replaced all the same.
    pub keep_names: bool,
    /// The cloud, instead of the one that the report shows.
    pub cloud: Option<&'a str>,
}

/// What a report shows. Nothing in it is private.
pub struct Diagnosis {
    /// The causes, the root first.
    pub findings: Vec<Finding>,
    /// What went wrong without showing why.
    pub symptoms: Vec<Symptom>,
    /// The cloud, if anything shows it.
    pub cloud: Option<String>,
    /// The tool that printed it, if anything shows that.
    pub tool: Option<&'static str>,
    /// How many values of each sort were replaced.
    pub replaced: BTreeMap<&'static str, usize>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// The report as its fixture holds it.
    pub text: String,
}

/// One cause, and what shows it.
#[derive(Serialize)]
pub struct Finding {
    /// The cause.
    #[serde(rename = "kind")]
    pub cause: Cause,
    /// False if other things can print the same.
    pub certain: bool,
    /// The lines that show it.
    pub evidence: Vec<Quote>,
    /// Its messages, whole.
    #[serde(skip)]
    pub(super) said: String,
    #[serde(skip)]
    pub(super) broken: Vec<Broken>,
}

/// A piece of the report.
#[derive(Clone, Debug, Serialize)]
pub struct Quote {
    /// Its line in the fixture; none if it is an object's state.
    pub line: Option<usize>,
    /// The words.
    pub text: String,
}

/// A failure that does not show its cause.
#[derive(Debug, Serialize)]
pub struct Symptom {
    /// What it is.
    pub what: String,
    /// Where it shows.
    pub evidence: Quote,
    #[serde(skip)]
    ask: Vec<String>,
}

/// A message, or an object's state.
struct Statement {
    line: Option<usize>,
    text: String,
    broken: Option<Broken>,
}

impl Diagnosis {
    /// Reads a report. All that follows works on the text with its private values replaced, so none can slip through.
    pub fn of(report: &Report, options: &Options<'_>) -> Self {
        let wording = options.wording.unwrap_or_else(|| Wording::built_in());
        let (text, mut notes) = (excerpt(&report.text, wording), report.notes.clone());
        if text.len() < report.text.len() {
            notes.push(format!("the fixture keeps {} of {} bytes, around the errors", text.len(), report.text.len()));
        }
        let cloud = options.cloud.or_else(|| origin::cloud(&text, &report.dump)).map(String::from);
        let mut broken = broken::find(&report.dump);
        let mut privacy = Privacy::new(options.keep_names);
        let mut text = privacy.replace(report, &mend(&text), &mut broken);

        let lines = messages(&text).map(|message| (Some(message.line), message.text.into_owned(), None));
        let lines: Vec<_> = lines.collect();
        let described = broken::find(&Dump { objects: describe::pods(&text), ..Dump::default() });
        for state in &broken {
            text = format!("{}\n\n{}\n", text.trim_end(), state.said).trim_start().to_owned();
        }
        let states = broken.into_iter().chain(described).map(|broken| (None, broken.said.clone(), Some(broken)));
        let statements = lines.into_iter().chain(states).map(|(line, text, broken)| Statement { line, text, broken });

        let (replaced, tool) = (privacy.counts(), origin::tool(&text));
        let mut diagnosis = Self { findings: Vec::new(), symptoms: Vec::new(), cloud, tool, replaced, notes, text };
        diagnosis.weigh(statements.collect(), wording);
        diagnosis.put_root_first(wording);
        diagnosis
    }

    /// The cause that a scenario can be made of: the root, if it is a fault of the catalogue or a broken object.
    pub fn root(&self) -> Option<&Finding> {
        let can_be_staged = |root: &&Finding| {
            root.is_a_fault()
                || (root.cause == Cause::ObjectMissing && root.broken.iter().any(|one| one.object.is_object()))
        };
        self.findings.first().filter(can_be_staged)
    }

    /// The commands whose output would tell more. Only valid names of the report's go into them.
    pub fn questions(&self) -> Vec<String> {
        let mut asked: Vec<&str> = Vec::new();
        for question in self.symptoms.iter().flat_map(|symptom| &symptom.ask) {
            asked.extend((!asked.contains(&question.as_str())).then_some(question.as_str()));
        }
        let facts = Facts { said: "", text: &self.text };
        let (namespace, pod) = (facts.named_namespace().unwrap_or("NAMESPACE"), facts.pod().unwrap_or("POD"));
        let asked = if asked.is_empty() { &USUAL_QUESTIONS[..] } else { &asked };
        asked.iter().map(|question| question.replace("NAMESPACE", namespace).replace("POD", pod)).collect()
    }

    fn weigh(&mut self, statements: Vec<Statement>, wording: &Wording) {
        let hits: Vec<Hits> = statements.iter().map(|statement| wording.hits(&statement.text)).collect();
        let mut fitting = BTreeMap::new();
        for (statement, own) in statements.into_iter().zip(&hits) {
            // An object's state is the present, whatever else has been said.
            let is_state = statement.broken.as_ref().is_some_and(|broken| broken.object.is_object());
            let mut fits = |index: usize, rule: &Rule| match rule.is_noise() {
                true if is_state => false,
                _ => !rule.only_answers && *fitting.entry(index).or_insert_with(|| rule.fits(&hits)),
            };
            let rule = wording.matching(own).find(|(index, rule)| fits(*index, rule)).map(|(_, rule)| rule);
            let place = rule.map_or(0, |rule| rule.place(own));
            let quote = Quote { line: statement.line, text: window(&statement.text, place) };
            let stated =
                statement.broken.as_ref().and_then(|broken| broken.cause).or_else(|| own_verdict(&statement.text));
            let is_prose = statement.broken.is_none() && is_prose(&statement.text);
            let weak = is_prose || statement.broken.as_ref().is_some_and(|broken| broken.weak);
            match (stated, rule) {
                (Some(cause), _) => self.note(cause, !weak, quote, statement),
                _ if is_prose && is_hedged(&statement.text) => {}
                (None, Some(Rule { cause: Some(cause), weak: is_common, .. })) => {
                    self.note(*cause, !weak && !is_common, quote, statement);
                }
                (None, Some(Rule { symptom: Some(what), ask, .. }))
                    if self.symptoms.iter().all(|one| one.what != *what) =>
                {
                    self.symptoms.push(Symptom { what: what.clone(), evidence: quote, ask: ask.clone() });
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, cause: Cause, certain: bool, quote: Quote, statement: Statement) {
        let index = self.findings.iter().position(|finding| finding.cause == cause).unwrap_or_else(|| {
            self.findings.push(Finding {
                cause,
                certain,
                evidence: Vec::new(),
                said: String::new(),
                broken: Vec::new(),
            });
            self.findings.len() - 1
        });
        let finding = &mut self.findings[index];
        // What is certain goes before what is not, since the particulars come from the first that has them.
        let goes_first = certain && !finding.certain;
        finding.certain |= certain;
        finding.said.insert_str(if goes_first { 0 } else { finding.said.len() }, &(statement.text + "\n"));
        // A report may both describe a pod and dump it.
        let is_known = |broken: &Broken| {
            let same = |known: &Broken, field: &str| known.object[field] == broken.object[field];
            finding.broken.iter().any(|known| same(known, "kind") && same(known, "metadata"))
        };
        let broken = statement.broken.filter(|broken| broken.object.is_object() && !is_known(broken));
        finding.broken.extend(broken);
        let letters = |quote: &Quote| quote.text.replace(|letter: char| !letter.is_alphabetic(), "");
        if finding.evidence.iter().all(|known| letters(known) != letters(&quote)) {
            finding.evidence.insert(if goes_first { 0 } else { finding.evidence.len() }, quote);
            finding.evidence.truncate(QUOTED.0);
        }
    }

    fn put_root_first(&mut self, wording: &Wording) {
        let findings = &mut self.findings;
        // A pod's state shows only that it exited; its log, elsewhere in the text, may say why.
        let is_why = |finding: &Finding| {
            matches!(finding.cause, Cause::WrongArchitecture | Cause::CommandNotFound | Cause::OutOfMemory)
                && finding.certain
        };
        let exit = findings.iter().position(|finding| finding.cause == Cause::ContainerExit);
        if let Some((why, exit)) = findings.iter().position(is_why).zip(exit) {
            if findings[why].broken.is_empty() && findings[exit].broken.len() == 1 {
                findings[why].broken = std::mem::take(&mut findings[exit].broken);
            }
            if findings[exit].broken.is_empty() {
                findings.remove(exit);
            }
        }
        findings.sort_by_key(|finding| (!finding.certain, wording.depth(finding.cause)));
        let explains_first = |finding: &Finding| finding.certain && wording.leads_to(finding.cause, findings[0].cause);
        if let Some(root) = findings.iter().position(explains_first) {
            findings[..=root].rotate_right(1);
        }
    }
}

impl Finding {
    /// Whether the catalogue has a fault of its name.
    pub fn is_a_fault(&self) -> bool {
        Entry::of(self.cause).is_some()
    }
}

/// The cause that the engine named, where the report is the engine's own.
fn own_verdict(text: &str) -> Option<Cause> {
    let cause = capture(pattern!(r"^\s*steps? [\w., -]+ (?:failed|is blocked|are blocked): ([a-z-]+)"), text)?;
    cause.parse().ok().filter(|cause| *cause != Cause::Unknown)
}

/// Whether a person wrote it. A tool's message has colons between its parts, and a person who quotes one keeps them.
fn is_prose(text: &str) -> bool {
    pattern!(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|[Mm]aybe|[Ii]t's|[Aa]nyone)\b").is_match(text)
        && !text.trim_end().contains(": ")
}

/// Whether a sentence denies or doubts what it mentions.
fn is_hedged(text: &str) -> bool {
    let hedge = pattern!(concat!(
        r"(?i)\b(?:maybe|thought|wonder|suspect|guess|ruled out|perhaps|might|could be|unlike|used to|last week",
        r"|no sign",
        r"|(?:is|was|are|were)(?: not|n't)|it's not|(?:see|seen|saw|are|is) no",
        r"|(?:do|did)(?: not|n't) (?:see|get))\b|\?\s*$",
    ));
    hedge.is_match(text)
}

/// A message on one line, cut down to the part before and just after `place`, which does not count spaces.
fn window(text: &str, place: usize) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let place = text.char_indices().filter(|(_, letter)| *letter != ' ').nth(place).map_or(text.len(), |(at, _)| at);
    let start = text.ceil_char_boundary((place + QUOTED.1 / 3).min(text.len()).saturating_sub(QUOTED.1));
    let shown = head(&text[start..], QUOTED.1);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", mark(start > 0), mark(start + shown.len() < text.len()))
}
