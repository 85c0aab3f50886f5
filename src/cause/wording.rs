//! The table of what Kubernetes and its clients say, and finding its phrases in a text. `wording.yaml` is the table.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;
use serde::Deserialize;

use super::{Cause, Class};
use crate::input::{InputError, Source};

const BUILT_IN: &str = include_str!("wording.yaml");

/// Rules that tell a cause from a message, in the order in which they are tried.
pub struct Wording {
    rules: Vec<Rule>,
    literals: AhoCorasick,
    /// For each literal, whether it counts only at the start of a word.
    begins_word: Vec<bool>,
    /// For each literal, the rules whose message can begin with it.
    openers: Vec<Vec<usize>>,
    roots_first: Vec<Cause>,
    leads_to: BTreeMap<Cause, Vec<Cause>>,
}

/// One row of the table. With neither a cause nor a symptom, it marks a message as noise.
pub(crate) struct Rule {
    pub cause: Option<Cause>,
    /// Set if the cluster itself says this, so that the engine meets it too.
    pub class: Option<Class>,
    /// Whether the wording is too common to be believed anywhere but in an answer of the API server's.
    pub only_answers: bool,
    /// Whether other things, harmless ones among them, can print the same.
    pub weak: bool,
    pub symptom: Option<String>,
    /// The commands that would tell more.
    pub ask: Vec<String>,
    says: Vec<Phrase>,
    and: Vec<Phrase>,
    unless: Vec<Phrase>,
    beside: Vec<Phrase>,
    not_beside: Vec<Phrase>,
}

/// Parts that must come in this order, each of them any one of some literals.
struct Phrase(Vec<Vec<usize>>);

/// Where the table's literals stand in one message, by their ends.
pub(crate) struct Hits(Vec<(usize, Range<usize>)>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    /// Whether it stands alone, and not in front of the built-in one.
    alone: bool,
    sets: BTreeMap<String, String>,
    roots_first: Vec<Cause>,
    leads_to: BTreeMap<Cause, Vec<Cause>>,
    rules: Vec<Row>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Row {
    cause: Option<Cause>,
    class: Option<Class>,
    only_answers: bool,
    weak: bool,
    symptom: Option<String>,
    ask: String,
    says: String,
    and: String,
    unless: String,
    beside: String,
    not_beside: String,
}

impl Wording {
    /// The table inside the program.
    pub fn built_in() -> &'static Self {
        static WORDING: LazyLock<Wording> =
            LazyLock::new(|| Wording::compile(Table::built_in()).expect("the built-in wording is sound"));
        &WORDING
    }

    /// The rules of a file, in front of the built-in ones.
    pub fn read(source: &Source) -> Result<Self, InputError> {
        let mut table: Table = source.parse()?;
        if !table.alone {
            let mut whole = Table::built_in();
            whole.sets.append(&mut table.sets);
            whole.leads_to.append(&mut table.leads_to);
            whole.roots_first.splice(..0, table.roots_first);
            whole.rules.splice(..0, table.rules);
            table = whole;
        }
        Self::compile(table).map_err(|message| InputError::new(source.name(), message))
    }

    fn compile(table: Table) -> Result<Self, String> {
        let mut literals = Literals { sets: &table.sets, numbers: BTreeMap::new() };
        let rules: Vec<Rule> = table.rules.into_iter().map(|row| literals.rule(row)).collect::<Result<_, _>>()?;
        let mut texts = vec![""; literals.numbers.len()];
        literals.numbers.iter().for_each(|(text, number)| texts[*number] = text);
        let mut openers = vec![Vec::new(); texts.len()];
        for (index, rule) in rules.iter().enumerate() {
            rule.says.iter().flat_map(|phrase| &phrase.0[0]).for_each(|literal| openers[*literal].push(index));
        }
        let begins_word = texts.iter().map(|text| text.starts_with('^')).collect();
        let literals = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(texts.iter().map(|text| text.trim_start_matches('^')));
        let literals = literals.map_err(|error| error.to_string())?;
        Ok(Self { rules, literals, begins_word, openers, roots_first: table.roots_first, leads_to: table.leads_to })
    }

    pub(crate) fn hits(&self, message: &str) -> Hits {
        let squeezed = squeeze_marking_words(message);
        let is_in_place = |hit: &aho_corasick::Match| {
            !self.begins_word[hit.pattern().as_usize()] || squeezed.as_bytes()[hit.start()].is_ascii_uppercase()
        };
        let found = self.literals.find_overlapping_iter(&squeezed).filter(is_in_place);
        Hits(found.map(|hit| (hit.pattern().as_usize(), hit.range())).collect())
    }

    /// The rules that a message fits on its own, in order, each with its place in the table.
    pub(crate) fn matching(&self, hits: &Hits) -> impl Iterator<Item = (usize, &Rule)> {
        let mut candidates: Vec<usize> =
            hits.0.iter().flat_map(|(literal, _)| self.openers[*literal].iter().copied()).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().map(|index| (index, &self.rules[index])).filter(|(_, rule)| {
            let holds = |phrase: &Phrase| phrase.is_in(hits);
            rule.says.iter().any(holds) && rule.and.iter().all(holds) && !rule.unless.iter().any(holds)
        })
    }

    /// How far from the root a cause usually is, where a report shows several.
    pub(crate) fn depth(&self, cause: Cause) -> usize {
        self.roots_first.iter().position(|known| *known == cause).unwrap_or(usize::MAX)
    }

    /// Whether `cause` explains `effect` despite their depths.
    pub(crate) fn leads_to(&self, cause: Cause, effect: Cause) -> bool {
        self.leads_to.get(&cause).is_some_and(|effects| effects.contains(&effect))
    }

    /// Whether a word, in lower case, is one that the built-in table uses.
    pub(crate) fn uses(word: &str) -> bool {
        static WORDS: LazyLock<std::collections::BTreeSet<&str>> =
            LazyLock::new(|| BUILT_IN.split(|letter: char| !letter.is_ascii_alphanumeric()).collect());
        WORDS.contains(word)
    }
}

impl Table {
    fn built_in() -> Self {
        crate::input::parse(BUILT_IN, "wording.yaml").expect("the built-in wording parses")
    }
}

impl Rule {
    pub fn is_noise(&self) -> bool {
        self.cause.is_none() && self.symptom.is_none()
    }

    /// Whether the rest of a report, message by message, allows it.
    pub fn fits(&self, report: &[Hits]) -> bool {
        let is_said = |phrase: &Phrase| report.iter().any(|hits| phrase.is_in(hits));
        self.beside.iter().all(is_said) && !self.not_beside.iter().any(is_said)
    }

    /// Where its wording ends in a message that fits it, not counting spaces.
    pub fn place(&self, hits: &Hits) -> usize {
        self.says.iter().find_map(|phrase| phrase.end_in(hits)).unwrap_or_default()
    }
}

impl Phrase {
    fn is_in(&self, hits: &Hits) -> bool {
        self.end_in(hits).is_some()
    }

    fn end_in(&self, hits: &Hits) -> Option<usize> {
        let next = |from: usize, part: &Vec<usize>| {
            hits.0.iter().find(|(literal, place)| place.start >= from && part.contains(literal)).map(|hit| hit.1.end)
        };
        self.0.iter().try_fold(0, next)
    }
}

/// Numbers the literals of a table as its rules are read.
struct Literals<'a> {
    sets: &'a BTreeMap<String, String>,
    numbers: BTreeMap<String, usize>,
}

impl Literals<'_> {
    fn rule(&mut self, row: Row) -> Result<Rule, String> {
        if row.says.trim().is_empty() {
            return Err("a rule has no `says`".into());
        }
        Ok(Rule {
            says: self.phrases(&row.says)?,
            and: self.phrases(&row.and)?,
            unless: self.phrases(&row.unless)?,
            beside: self.phrases(&row.beside)?,
            not_beside: self.phrases(&row.not_beside)?,
            ask: pieces(self.set(row.ask.trim())?, &['\n']).map(String::from).collect(),
            cause: row.cause,
            class: row.class,
            only_answers: row.only_answers,
            weak: row.weak,
            symptom: row.symptom,
        })
    }

    fn phrases(&mut self, lines: &str) -> Result<Vec<Phrase>, String> {
        let mut phrases = Vec::new();
        for line in pieces(lines, &['\n']) {
            phrases.push(Phrase(line.split('…').map(|part| self.part(part)).collect::<Result<_, _>>()?));
        }
        Ok(phrases)
    }

    fn part(&mut self, part: &str) -> Result<Vec<usize>, String> {
        let mut literals = Vec::new();
        for choice in part.split('|') {
            literals.extend(pieces(self.set(choice.trim())?, &['\n', '|']).map(squeeze));
        }
        if literals.is_empty() || literals.iter().any(|literal| literal.trim_start_matches('^').is_empty()) {
            return Err(format!("`{part}` has an empty choice"));
        }
        let number = |literal| {
            let next = self.numbers.len();
            *self.numbers.entry(literal).or_insert(next)
        };
        Ok(literals.into_iter().map(number).collect())
    }

    /// What `$NAME` stands for; any other text stands for itself.
    fn set<'a>(&'a self, text: &'a str) -> Result<&'a str, String> {
        let Some(name) = text.strip_prefix('$') else { return Ok(text) };
        self.sets.get(name).map(String::as_str).ok_or_else(|| format!("there is no set `{name}`"))
    }
}

fn pieces<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    text.split(separators).map(str::trim).filter(|piece| !piece.is_empty())
}

/// A text without what pasting changes: case, spaces, line breaks, escapes and the style of quotes.
pub(crate) fn squeeze(text: &str) -> String {
    squeeze_marking_words(text).to_ascii_lowercase()
}

/// The same, with a capital for the first letter of each word.
fn squeeze_marking_words(text: &str) -> String {
    let (mut squeezed, mut is_in_word) = (String::with_capacity(text.len()), false);
    for letter in text.chars() {
        match letter {
            '"' | '\'' | '`' | '“' | '”' | '‘' | '’' if squeezed.ends_with('"') => {}
            '"' | '\'' | '`' | '“' | '”' | '‘' | '’' => squeezed.push('"'),
            '\\' | '│' => {}
            _ if letter.is_whitespace() => {}
            _ if is_in_word => squeezed.push(letter.to_ascii_lowercase()),
            _ => squeezed.push(letter.to_ascii_uppercase()),
        }
        is_in_word = letter.is_alphanumeric();
    }
    squeezed
}
