//! A `local-exec` provisioner: pipelines of `echo`, `curl` and `grep -F`, joined by `||`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Error, Process, Result, expression::as_text, module::entries};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new("[$]([A-Z_]+)").expect("it is valid"));

/// What a command printed, or its complaint if it failed.
type Ending = std::result::Result<String, String>;

fn gap(what: &str) -> Error {
    Error::Gap(format!("{what} in a provisioner"))
}

pub async fn provision(process: &Process<'_>, provisioner: &Value) -> Result<()> {
    let block = &provisioner["local-exec"];
    if let Some((name, _)) =
        entries(block).find(|(name, _)| !["command", "environment", "quiet"].contains(&name.as_str()))
    {
        return Err(gap(&format!("`{name}`")));
    }
    let words = block["command"].as_str().and_then(|command| shell_words::split(command).ok());
    let value_of = |found: &Captures<'_>| {
        block["environment"].get(&found[1]).map(as_text).or_else(|| process.variable(&found[1])).unwrap_or_default()
    };
    let mut complaint = String::new();
    for pipeline in words.ok_or_else(|| gap("this command"))?.split(|word| word == "||") {
        let mut ending = Ok(String::new());
        for command in pipeline.split(|word| word == "|") {
            let words: Vec<String> = command.iter().map(|word| VARIABLE.replace_all(word, value_of).into()).collect();
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            ending = run(process, &words, &ending.unwrap_or_default()).await?;
        }
        match ending {
            Ok(_) => return Ok(()),
            Err(words) => complaint = words,
        }
    }
    Err(Error::said("local-exec provisioner error", format!("Error running command. Output: {complaint}")))
}

async fn run(process: &Process<'_>, words: &[&str], input: &str) -> Result<Ending> {
    match words {
        ["echo", words @ ..] => Ok(Ok(words.join(" ") + "\n")),
        ["grep", "-F" | "-qF", "-e", text] => {
            let found: String = input.split_inclusive('\n').filter(|line| line.contains(text)).collect();
            Ok(if found.is_empty() { Err(String::new()) } else { Ok(found) })
        }
        ["curl", options @ ..] => curl(process, options, input).await,
        _ => Err(gap(&format!("the command {}", words.first().unwrap_or(&"")))),
    }
}

/// Always as with `--fail`.
async fn curl(process: &Process<'_>, mut options: &[&str], input: &str) -> Result<Ending> {
    let (mut method, mut headers, mut body, mut url) = (None, Vec::new(), None, "");
    while let [first, rest @ ..] = options {
        options = rest.get(1..).unwrap_or_default();
        match (*first, rest.first()) {
            ("-X", Some(name)) => method = Some(*name),
            ("-H", Some(&"@-")) => headers.extend(input.lines().filter_map(|line| line.split_once(": "))),
            ("-H", Some(line)) => headers.extend(line.split_once(": ")),
            ("-d", Some(text)) => body = Some(*text),
            ("-A" | "-m", Some(_)) => {}
            ("-fs" | "-fsS", _) => options = rest,
            (option, _) if option.starts_with('-') => return Err(gap(&format!("curl {option}"))),
            (address, _) => (url, options) = (address, rest),
        }
    }
    let method = method.unwrap_or(if body.is_some() { "POST" } else { "GET" });
    Ok(match process.call(method, url, &headers, body.unwrap_or_default().into()).await {
        Ok(answer) if answer.status().as_u16() < 400 => Ok(String::from_utf8_lossy(answer.body()).into()),
        Ok(answer) => Err(format!("curl: (22) The requested URL returned error: {}", answer.status().as_u16())),
        Err(error) => Err(format!("curl: (7) Failed to connect: {error}")),
    })
}
