//! The string formats that a schema may ask for.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::sim::pattern;

/// Whether `text` has the format; none if the API server does not know that format.
pub fn conforms(format: &str, text: &str) -> Option<bool> {
    let fits = |shape: &str| pattern::is_match(shape, text) == Ok(true);
    let uuid = |version: &str, variant: &str| {
        let hex = "[0-9a-f]";
        fits(&format!("(?i)^{hex}{{8}}-?{hex}{{4}}-?{version}{hex}{{3}}-?{variant}{hex}{{3}}-?{hex}{{12}}$"))
    };
    Some(match format.replace('-', "").as_str() {
        "password" => true,
        "bsonobjectid" => fits("^[0-9a-fA-F]{24}$"),
        "uri" => {
            fits(r"^(\*$|/|[a-zA-Z][-+.a-zA-Z0-9]*:)")
                && !fits(r"[\x00-\x1f]|^[^/]*//[^/]* |%($|.$|[^0-9a-fA-F]|.[^0-9a-fA-F])")
        }
        "email" => fits(
            r#"^([^<>]*<)?([^\s()<>\[\]:;@\\,".]+(\.[^\s()<>\[\]:;@\\,".]+)*|"[^"]+")@[^\s()<>:;@\\,".]+(\.[^\s()<>:;@\\,".]+)*>?$"#,
        ),
        "hostname" => is_hostname(text),
        "ipv4" => is_ipv4(text) || (text.contains('.') && text.parse::<Ipv6Addr>().is_ok()),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => text.split_once('/').is_some_and(|(address, bits)| {
            let widest = if is_ipv4(address) { 32 } else { 128 };
            (is_ipv4(address) || address.parse::<IpAddr>().is_ok())
                && bits.parse::<u8>().is_ok_and(|bits| bits <= widest)
        }),
        "mac" => {
            let groups = |separator, width: usize| {
                let parts = Vec::from_iter(text.split(separator));
                let is_hex = |part: &&str| part.len() == width && part.bytes().all(|digit| digit.is_ascii_hexdigit());
                parts.iter().all(is_hex) && matches!(parts.len() * width, 12 | 16 | 40)
            };
            groups(':', 2) || groups('-', 2) || groups('.', 4)
        }
        "uuid" => uuid("[0-9a-f]", "[0-9a-f]"),
        "uuid3" => uuid("3", "[0-9a-f]"),
        "uuid4" => uuid("4", "[89ab]"),
        "uuid5" => uuid("5", "[89ab]"),
        "isbn" => is_isbn(text, 10) || is_isbn(text, 13),
        "isbn10" => is_isbn(text, 10),
        "isbn13" => is_isbn(text, 13),
        "creditcard" => is_card_number(text),
        "ssn" => fits(r"^\d{3}[- ]\d{2}[- ]\d{4}$"),
        "hexcolor" => fits("^#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})$"),
        "rgbcolor" => fits(&r"^rgb\(N,N,N\)$".replace('N', r"\s*(0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\s*")),
        "byte" => !text.is_empty() && STANDARD.decode(text).is_ok(),
        "date" => is_date(text),
        "datetime" => {
            fits(r"(?i)^.{10}t([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$")
                && text.get(..10).is_some_and(is_date)
        }
        "duration" => {
            text == "0"
                || fits(r"(?i)\d\s*((ns|us|µs|ms|s|m|h|hr|d|w|wk)(\d|\b)|nano|micro|milli|sec|min|hour|day|week)")
        }
        _ => return None,
    })
}

/// Leading zeros are tolerated, as they were by older Go.
fn is_ipv4(text: &str) -> bool {
    let octets: Option<Vec<String>> =
        text.split('.').map(|octet| Some(octet.parse::<u8>().ok()?.to_string())).collect();
    !text.contains('+') && octets.is_some_and(|octets| octets.join(".").parse::<Ipv4Addr>().is_ok())
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.as_bytes()[4] == b'-' && text.parse::<jiff::civil::Date>().is_ok()
}

/// In a name of one label, the API server takes a dash only as the second character.
fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        let is_allowed = |letter: char| letter.is_alphanumeric() || letter == '-';
        (1..=63).contains(&label.len())
            && label.chars().all(is_allowed)
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    if !text.contains('.') && text.chars().skip(2).any(|letter| letter == '-') {
        return false;
    }
    let has_sound_end =
        text.rsplit_once('.').is_none_or(|(_, last)| last.len() >= 2 && last.chars().all(char::is_alphabetic));
    text.len() <= 255 && text.split('.').all(is_label) && has_sound_end
}

fn is_isbn(text: &str, length: usize) -> bool {
    let digit = |(place, letter): (usize, char)| {
        if (length, place, letter) == (10, 9, 'X') { Some(10) } else { letter.to_digit(10) }
    };
    let digits: Option<Vec<u32>> =
        text.chars().filter(|c| *c != '-' && !c.is_whitespace()).enumerate().map(digit).collect();
    digits.filter(|digits| digits.len() == length).is_some_and(|digits| match length {
        10 => digits.iter().zip(1..).map(|(digit, weight)| digit * weight).sum::<u32>() % 11 == 0,
        _ => digits.iter().zip([1, 3].iter().cycle()).map(|(digit, weight)| digit * weight).sum::<u32>() % 10 == 0,
    })
}

fn is_card_number(text: &str) -> bool {
    const ISSUERS: &str = r"^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$";
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let weighted =
        digits.bytes().rev().zip([1, 2].iter().cycle()).map(|(digit, weight)| u32::from(digit - b'0') * weight);
    pattern::is_match(ISSUERS, &digits) == Ok(true)
        && weighted.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}
