//! What is kept of an HTTP answer.

use std::time::Duration;

use http::{Response, header};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, behaviour::yaml_options};

const JSON: &str = "application/json";

/// The parts of an answer that are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Answer {
    pub code: u16,
    /// Left out when it is plain JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<String>,
    /// What the step waited for did not come.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub body: Value,
}

/// An answer whose body is still arriving.
pub struct Arriving {
    pub head: Answer,
    body: Body,
    unread: Vec<u8>,
}

impl Arriving {
    pub fn new(response: Response<Body>) -> Self {
        let all = |name| -> Vec<String> {
            response
                .headers()
                .get_all(name)
                .iter()
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into())
                .collect()
        };
        let head = Answer {
            code: response.status().as_u16(),
            content_type: Some(all(header::CONTENT_TYPE).concat()).filter(|given| given != JSON),
            warnings: all(header::WARNING),
            retry_after: all(header::RETRY_AFTER).pop(),
            ..Answer::default()
        };
        Self { head, body: response.into_body(), unread: Vec::new() }
    }

    /// Reads that many lines of a stream, or with no count the whole body.
    pub async fn read(&mut self, lines: Option<usize>, limit: Duration) -> Result<Answer, Failure> {
        let lines = lines.filter(|_| self.head.code == 200);
        let filled = tokio::time::timeout(limit, self.fill(lines)).await;
        let timed_out = filled.is_err();
        filled.unwrap_or(Ok(()))?;
        let end = lines.and_then(|lines| self.end_of(lines)).unwrap_or(self.unread.len());
        let bytes: Vec<u8> = self.unread.drain(..end).collect();
        Ok(Answer { timed_out, body: self.decode(&bytes, lines.is_some()), ..self.head.clone() })
    }

    async fn fill(&mut self, lines: Option<usize>) -> Result<(), Failure> {
        while lines.and_then(|lines| self.end_of(lines)).is_none() {
            let Some(frame) = self.body.frame().await else { break };
            self.unread.extend(frame?.into_data().unwrap_or_default());
        }
        Ok(())
    }

    fn end_of(&self, lines: usize) -> Option<usize> {
        let ends = self.unread.iter().enumerate().filter(|(_, byte)| **byte == b'\n').map(|(index, _)| index + 1);
        std::iter::once(0).chain(ends).nth(lines)
    }

    fn decode(&self, bytes: &[u8], is_stream: bool) -> Value {
        let Ok(text) = str::from_utf8(bytes) else { return "<binary>".into() };
        if self.head.content_type.as_deref() == Some("application/yaml") {
            return serde_saphyr::from_str_with_options(text, yaml_options()).unwrap_or_else(|_| text.into());
        }
        match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>() {
            Ok(values) if is_stream || values.len() > 1 => values.into(),
            Ok(mut values) => values.pop().unwrap_or_default(),
            Err(_) => text.into(),
        }
    }
}
