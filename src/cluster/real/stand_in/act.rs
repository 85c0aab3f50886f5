//! What an image is said to do, as something that BusyBox and the container runtime really do.

use std::fmt::Write;

use shell_words::quote;

use super::costume::{SCRIPTS, STATE};
use crate::image::{Failure, Image};

const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/// The start of an ELF header for s390x. The kernel looks no further.
const OTHER_CPU: &str = "\x7fELF\x02\x02\x01\0\0\0\0\0\0\0\0\0\0\x02\0\x16";

const SIGILL: i32 = 132;

/// By `uname -m`: the ELF machine number, and an undefined instruction.
const ILLEGAL: [(&str, u16, [u8; 4]); 2] = [("x86_64", 62, [0x0f, 0x0b, 0, 0]), ("aarch64", 183, [0; 4])];

/// A container that is to be played.
pub struct Part<'a> {
    pub name: &'a str,
    /// Where its readiness probe knocks, if it has one.
    pub port: Option<u64>,
    /// Whether it is meant to end, as a Job's or an init container is.
    pub completes: bool,
}

/// What the next start of a container meets.
#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Script(String),
    OtherCpu,
    NoCommand,
    NoImage,
}

impl Part<'_> {
    pub fn act(&self, image: &Image) -> Act {
        match image.fails {
            Some(Failure::WrongArchitecture) => Act::OtherCpu,
            Some(Failure::CommandNotFound) => Act::NoCommand,
            Some(Failure::ImagePullFails) => Act::NoImage,
            _ => Act::Script(self.script(image)),
        }
    }

    fn script(&self, image: &Image) -> String {
        let mut lines: Vec<String> = image.logs.iter().map(|line| format!("printf '%s\\n' {}", quote(line))).collect();
        let ending = match (image.fails, image.exits_with) {
            (Some(Failure::OutOfMemory), _) => Some(r#"exec awk 'BEGIN { s = "x"; while (1) s = s s }'"#.into()),
            (_, Some(SIGILL)) => Some(self.illegal_instruction()),
            (_, Some(code)) => Some(format!("exit {}", code & 0xff)),
            (None, None) if self.completes || image.exits_after.is_some() => Some("exit 0".into()),
            _ => None,
        };
        let pause = |seconds: f64| format!("sleep {seconds:.3} & wait $!");
        let runs_a_while = ending.is_none() || image.exits_after.is_some();
        if let Some(port) = self.port.filter(|_| runs_a_while && image.fails != Some(Failure::NeverReady)) {
            lines.extend(image.ready_after.map(|after| pause(after.0.as_secs_f64())));
            if ending.is_some() {
                // Its time counts from when it has been probed and the news has spread, so that it is seen Ready.
                lines.push(format!("nc -l -p {port} </dev/null >/dev/null 2>&1 & wait $!"));
            }
            lines.push(format!("httpd -p {port} -h {SCRIPTS}"));
            lines.extend(ending.is_some().then(|| pause(1.0)));
        }
        lines.extend(image.exits_after.map(|after| pause(after.0.as_secs_f64())));
        lines.push(ending.unwrap_or_else(|| pause(f64::from(i32::MAX))));
        lines.join("\n")
    }

    fn illegal_instruction(&self) -> String {
        let (file, mut script) = (format!("{STATE}/{}.sigill", self.name), String::from("case $(uname -m) in\n"));
        for (cpu, machine, instruction) in ILLEGAL {
            let octal: String = executable(machine, instruction).iter().map(|byte| format!("\\{byte:o}")).collect();
            let _ = writeln!(script, "{cpu}) printf '{octal}' >{file}; chmod +x {file}; exec {file};;");
        }
        script + &format!("esac\nexit {SIGILL}")
    }

    /// The file that the container runs. The kubelet's first restart is too quick for a change of annotation, so
    /// until `first` has been played the file holds what comes `then` too.
    pub fn file(&self, first: Option<&Act>, then: &Act) -> String {
        let played = format!("{STATE}/{}.played", self.name);
        let script = match (first, then) {
            (Some(Act::Script(first)), Act::Script(then)) if first != then => {
                format!("if [ ! -e {played} ]; then\n: >{played}\n{first}\nfi\n{then}")
            }
            (Some(Act::Script(script)), _) | (None | Some(Act::NoCommand | Act::NoImage), Act::Script(script)) => {
                script.clone()
            }
            (Some(Act::OtherCpu), _) | (_, Act::OtherCpu) => return OTHER_CPU.into(),
            // If it starts after all, the kubelet has yet to see the next annotation.
            (_, Act::NoCommand | Act::NoImage) => self.script(&Image::default()),
        };
        format!("#!/bin/sh\nPATH={USUAL_PATH}\ntrap 'exit 0' TERM\n{script}\n")
    }

    /// The PATH on which the runtime looks for the command.
    pub fn path(&self, next: &Act) -> String {
        if *next == Act::NoCommand { "/absent".into() } else { format!("{SCRIPTS}/{}:{USUAL_PATH}", self.name) }
    }
}

/// The smallest 64-bit ELF program: a header, one segment, one instruction.
fn executable(machine: u16, instruction: [u8; 4]) -> Vec<u8> {
    const BASE: u64 = 0x40_0000;
    const HEADERS: u64 = 64 + 56;
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    // Type, machine, version; entry point, program headers, section headers; flags, sizes and counts.
    file.extend([2, machine, 1, 0].into_iter().flat_map(u16::to_le_bytes));
    file.extend([BASE + HEADERS, 64, 0].into_iter().flat_map(u64::to_le_bytes));
    file.extend([0, 0, 64, 56, 1, 0, 0, 0].into_iter().flat_map(u16::to_le_bytes));
    // Loaded, readable and executable; offset, addresses, sizes, alignment.
    file.extend([1, 5].into_iter().flat_map(u32::to_le_bytes));
    file.extend([0, BASE, BASE, HEADERS + 4, HEADERS + 4, 0x1_0000].into_iter().flat_map(u64::to_le_bytes));
    file.extend(instruction);
    file
}
