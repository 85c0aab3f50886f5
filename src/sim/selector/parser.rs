//! The text of a label selector.

use std::collections::BTreeSet;

use super::{Operator, Requirement, check_key};
use crate::sim::json::Str;

const SYMBOLS: [&str; 9] = ["==", "!=", "=", "!", "(", ")", ",", ">", "<"];
const END: &str = "";

struct Parser<'a> {
    rest: &'a str,
}

pub(super) fn parse(text: &str) -> Result<Vec<Requirement>, String> {
    let mut parser = Parser { rest: text };
    let mut requirements = Vec::new();
    let starts_requirement = |token: &str| is_word(token) || token == "!";
    match parser.peek() {
        END => return Ok(requirements),
        token if starts_requirement(token) => {}
        token => return Err(format!("found '{token}', expected: !, identifier, or 'end of string'")),
    }
    loop {
        requirements.push(parser.requirement().map_err(|why| format!("unable to parse requirement: {why}"))?);
        match parser.take() {
            END => return Ok(requirements),
            "," if starts_requirement(parser.peek()) => {}
            "," => return Err(format!("found '{}', expected: identifier after ','", parser.peek())),
            token => return Err(format!("found '{token}', expected: ',' or 'end of string'")),
        }
    }
}

fn is_word(token: &str) -> bool {
    token != END && !SYMBOLS.contains(&token)
}

fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\r' | '\n')
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start_matches(is_space);
        let word = || rest.split(|letter| is_space(letter) || "=!(),><".contains(letter)).next().unwrap_or(END);
        SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)).unwrap_or_else(word)
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start_matches(is_space)[token.len()..];
        token
    }

    fn requirement(&mut self) -> Result<Requirement, String> {
        let negated = self.peek() == "!" && self.take() == "!";
        let key = self.take();
        if !is_word(key) {
            return Err(format!("found '{key}', expected: identifier"));
        }
        check_key(key)?;
        let operator = match self.peek() {
            _ if negated => Operator::DoesNotExist,
            END | "," => Operator::Exists,
            _ => self.operator()?,
        };
        let values = match operator {
            Operator::Exists | Operator::DoesNotExist => Vec::new(),
            Operator::In | Operator::NotIn => self.set()?.into_iter().map(Str::from).collect(),
            _ => vec![self.value()?.into()],
        };
        Requirement { key: key.into(), operator, values }.checked()
    }

    fn operator(&mut self) -> Result<Operator, String> {
        Ok(match self.take() {
            "in" => Operator::In,
            "notin" => Operator::NotIn,
            "=" => Operator::Equals,
            "==" => Operator::DoubleEquals,
            "!=" => Operator::NotEquals,
            ">" => Operator::GreaterThan,
            "<" => Operator::LessThan,
            token => return Err(format!("found '{token}', expected: in, notin, =, ==, !=, gt, lt")),
        })
    }

    fn value(&mut self) -> Result<&'a str, String> {
        match self.peek() {
            END | "," => Ok(""),
            token if is_word(token) => Ok(self.take()),
            token => Err(format!("found '{token}', expected: identifier")),
        }
    }

    fn set(&mut self) -> Result<BTreeSet<&'a str>, String> {
        match (self.take(), self.peek()) {
            ("(", ")") => self.rest = &self.rest.trim_start_matches(is_space)[1..],
            ("(", token) if is_word(token) || token == "," => return self.members(),
            ("(", token) => return Err(format!("found '{token}', expected: ',', ')' or identifier")),
            (token, _) => return Err(format!("found '{token}' expected: '('")),
        }
        Ok(BTreeSet::from([""]))
    }

    /// A value that is left out between commas or brackets is the empty one.
    fn members(&mut self) -> Result<BTreeSet<&'a str>, String> {
        let mut members = BTreeSet::new();
        loop {
            let token = self.take();
            if is_word(token) {
                members.insert(token);
                if !matches!(self.peek(), "," | ")") {
                    return Err(format!("found '{}', expected: ',' or ')'", self.peek()));
                }
            } else if token != "," {
                return Err(format!("found '{token}', expected: ',', or identifier"));
            } else if members.is_empty() || matches!(self.peek(), "," | ")") {
                members.insert("");
            }
            if self.peek() == ")" {
                self.take();
                return Ok(members);
            }
        }
    }
}
