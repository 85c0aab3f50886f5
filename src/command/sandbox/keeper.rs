//! The two processes that hold a sandbox: one enters the namespaces, and its child is process 1 in them.

use std::{
    fs,
    io::{self, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{Command, ExitStatus},
    thread,
    time::Duration,
};

use rustix::{
    io::{Errno, retry_on_intr},
    net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, recv, send, socket_with},
    process::{Pid, Signal, WaitOptions, getgid, getpid, getuid, kill_process_group, setsid, wait},
    thread::{self as task, CapabilitySet, CapabilitySets, UnshareFlags},
};

use super::{
    Layout,
    channel::{Channel, Order, Reply},
    exit_code, mounts,
};
use crate::command::{Launch, processes::Family};

/// What root keeps, so that it can use files and ports as it does outside.
const KEPT: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::NET_BIND_SERVICE);

/// How long a `tee` that outlives its script has to write its last lines.
const LAST_WORDS: Duration = Duration::from_millis(30);

pub fn main(layout: &str) -> i32 {
    let Ok(channel) = io::stdin().as_fd().try_clone_to_owned().map(|file| Channel(file.into())) else { return 1 };
    let held = serde_json::from_str(layout).map_err(io::Error::from).and_then(|layout| match getpid().is_init() {
        true => keep(&layout, &channel),
        false => enter(&layout),
    });
    held.map_or_else(|error| 1 + i32::from(channel.send(&Reply::Failed(error.to_string()), &[]).is_err()), |()| 0)
}

/// Says what was being done when an error came.
pub fn doing<E: Into<io::Error>>(what: impl std::fmt::Display) -> impl FnOnce(E) -> io::Error {
    move |error| io::Error::other(format!("{what}: {}", error.into()))
}

#[expect(deprecated, reason = "it is unsound only with `FILES`")]
fn enter(layout: &Layout) -> io::Result<()> {
    // Away from the terminal, so that nothing inside prompts on it or hears its Ctrl-C.
    setsid()?;
    let mut spaces = UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
    spaces.set(UnshareFlags::NEWNET, !layout.has_network);
    if task::unshare(spaces).is_err() {
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        task::unshare(spaces | UnshareFlags::NEWUSER).map_err(doing("making a user namespace"))?;
        let maps = [
            ("setgroups", "deny".into()),
            ("uid_map", format!("{user} {user} 1")),
            ("gid_map", format!("{group} {group} 1")),
        ];
        for (name, map) in maps {
            fs::write(format!("/proc/self/{name}"), map).map_err(doing(format!("writing {name}")))?;
        }
        // Only ambient capabilities outlast an exec.
        let held = task::capabilities(None)?;
        task::set_capabilities(None, CapabilitySets { inheritable: held.permitted, ..held })?;
        for capability in held.permitted.iter_names().map(|(_, capability)| capability) {
            task::configure_capability_in_ambient_set(capability, true)?;
        }
    }
    if !layout.has_network {
        raise_loopback().map_err(doing("bringing loopback up"))?;
    }
    Command::new("/proc/self/exe").arg0("kubesquall").status().map(drop)
}

/// Sends `RTM_NEWLINK` with `IFF_UP` for interface 1.
fn raise_loopback() -> io::Result<()> {
    let (length, new_link, request_with_ack, interface, up) = (32u32, 16u16, 5u16, 1u32, 1u32);
    let header =
        [&length.to_ne_bytes()[..], &new_link.to_ne_bytes(), &request_with_ack.to_ne_bytes(), &[0; 8]].concat();
    let link = [0, interface, up, up].map(u32::to_ne_bytes).concat();
    let socket = socket_with(AddressFamily::NETLINK, SocketType::RAW, SocketFlags::CLOEXEC, None)?;
    send(&socket, &[header, link].concat(), SendFlags::empty())?;
    let mut answer = [0; 20];
    recv(&socket, &mut answer, RecvFlags::empty())?;
    match i32::from_ne_bytes([answer[16], answer[17], answer[18], answer[19]]) {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(-code)),
    }
}

fn keep(layout: &Layout, channel: &Channel) -> io::Result<()> {
    mounts::arrange(layout)?;
    std::env::set_current_dir(&layout.folder)?;
    give_up_powers().map_err(doing("dropping capabilities"))?;
    channel.send(&Reply::Done, &[])?;
    let mut command = 0;
    while let Ok((order, _)) = channel.receive() {
        let mut socket: Option<OwnedFd> = None;
        let reply = match order {
            Order::Socket => {
                socket = Some(socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?);
                Reply::Done
            }
            Order::Start(launch) => match start(&launch, layout) {
                Ok(started) => {
                    command = started;
                    Reply::Done
                }
                Err(error) => Reply::Failed(error.to_string()),
            },
            Order::EndWaits if (Family { proc: "/proc".into(), group: None }).end_waits(command) => Reply::EndedCommand,
            Order::EndWaits => Reply::Done,
            Order::Kill => {
                kill_all();
                Reply::Done
            }
        };
        channel.send(&reply, socket.as_ref().map(AsFd::as_fd).as_slice())?;
    }
    Ok(())
}

/// Without this, root could mount things writable again.
fn give_up_powers() -> io::Result<()> {
    for (_, capability) in CapabilitySet::all().difference(KEPT).iter_names() {
        match task::remove_capability_from_bounding_set(capability) {
            // An older kernel does not know them all.
            Ok(()) | Err(Errno::INVAL) => {}
            Err(error) => return Err(error.into()),
        }
    }
    let held = task::capabilities(None)?;
    task::set_capabilities(None, CapabilitySets { inheritable: CapabilitySet::empty(), ..held })?;
    Ok(task::set_no_new_privs(true)?)
}

fn start(launch: &Launch, layout: &Layout) -> io::Result<i32> {
    let mut command = launch.command();
    // A group of its own, so that a script's `kill 0` stays inside.
    let id = command.env("PWD", &layout.folder).stdout(io::stderr()).process_group(0).spawn()?.id() as i32;
    thread::spawn(move || {
        let mut ended = std::iter::from_fn(|| retry_on_intr(|| wait(WaitOptions::empty())).ok().flatten());
        let status = ended.find(|(process, _)| process.as_raw_pid() == id).map_or(0, |(_, status)| status.as_raw());
        if wait(WaitOptions::NOHANG).is_ok() {
            thread::sleep(LAST_WORDS);
            kill_all();
            ended.for_each(drop);
        }
        writeln!(io::stdout(), "{}", exit_code(ExitStatus::from_raw(status)))
    });
    Ok(id)
}

/// To `kill`, group 1 means every process in the namespace but the caller.
fn kill_all() {
    assert!(getpid().is_init(), "this would reach the machine's own processes");
    // There may be none.
    let _ = kill_process_group(Pid::INIT, Signal::KILL);
}
