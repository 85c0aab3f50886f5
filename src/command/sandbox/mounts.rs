//! The files that a confined command sees: everything read-only, but for its own copies.

use std::{
    collections::BTreeSet,
    ffi::{CStr, CString, OsString},
    fs::{self, File},
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStringExt,
    },
    path::{Path, PathBuf},
};

use rustix::{
    fs::{Mode, OFlags, StatVfsMountFlags, open, statvfs},
    io::Errno,
    mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change, mount_remount},
};

use super::{Layout, keeper::doing};
use crate::command::home::copy_folder;

const PRIVATE: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// A read-only mount does not stop a connection to a socket on it, and Docker's and systemd's are here.
const SOCKETS: &str = "/run";

/// A path that can still be reached after something is mounted over it.
struct Held {
    path: PathBuf,
    file: OwnedFd,
}

impl Held {
    fn new(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.into(), file: open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())? })
    }

    fn source(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.file.as_raw_fd()).into()
    }

    fn put_back(&self) -> io::Result<()> {
        match self.source().is_dir() {
            true => fs::create_dir_all(&self.path)?,
            false => drop(File::create(&self.path)?),
        }
        mount_bind_recursive(self.source(), &self.path).map_err(doing(format!("mounting {}", self.path.display())))
    }
}

pub fn arrange(layout: &Layout) -> io::Result<()> {
    if layout.folder == Path::new("/") {
        return Err(io::Error::other("its working folder is /, which cannot be copied"));
    }
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).map_err(doing("parting mounts"))?;
    let private = PRIVATE.into_iter().chain((!layout.has_network).then_some(SOCKETS));
    let private: BTreeSet<PathBuf> = private.filter_map(|path| fs::canonicalize(path).ok()).collect();
    // What is needed comes back with all that is beside it, since a script may reach for `../charts`.
    let outermost = |path: &PathBuf| {
        path.ancestors().find(|part| part.parent().is_some_and(|parent| private.contains(parent))).map(Path::to_owned)
    };
    let needed: BTreeSet<PathBuf> = layout.needed.iter().chain([&layout.folder]).filter_map(outermost).collect();
    let needed: Vec<Held> = needed.iter().filter_map(|path| Held::new(path).ok()).collect();
    let (folder, scratch) = (Held::new(&layout.folder)?, Held::new(&layout.scratch)?);

    make_all_read_only()?;
    let plain = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", plain, None).map_err(doing("mounting /proc"))?;
    mount_bind_recursive("/proc/sys", "/proc/sys")?;
    remount(Path::new("/proc/sys"), MountFlags::RDONLY)?;
    private.iter().try_for_each(|path| empty(path, c"size=25%,mode=1777"))?;
    needed.iter().try_for_each(Held::put_back)?;
    copy_in_place(&folder)?;
    let can_hide = |path: &&PathBuf| path.is_dir() && !layout.folder.starts_with(path);
    layout.hidden.iter().filter(can_hide).try_for_each(|path| empty(path, c"size=1m,mode=700"))?;
    scratch.put_back()?;
    remount(&scratch.path, MountFlags::empty()).map_err(doing("making the run's own folder writable"))
}

fn empty(path: &Path, options: &CStr) -> io::Result<()> {
    mount("tmpfs", path, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, options)
        .map_err(doing(format!("making {} private", path.display())))
}

/// An overlay costs nothing however large the folder is. Where the kernel refuses one, it is really copied.
fn copy_in_place(folder: &Held) -> io::Result<()> {
    empty(&folder.path, c"size=25%,mode=755")?;
    let layers = [".changes", ".work"].map(|name| folder.path.join(name));
    layers.iter().try_for_each(fs::create_dir)?;
    let (changes, work) = (Held::new(&layers[0])?, Held::new(&layers[1])?);
    let [lower, upper, work] = [folder, &changes, &work].map(|held| held.source().display().to_string());
    // An overlay would hide what is mounted below the folder.
    let has_mounts = mount_points()?.iter().any(|point| *point != folder.path && point.starts_with(&folder.path));
    for extra in [",userxattr", ""].into_iter().filter(|_| !has_mounts) {
        let options = CString::new(format!("lowerdir={lower},upperdir={upper},workdir={work}{extra}"))?;
        if mount("overlay", &folder.path, "overlay", MountFlags::empty(), &*options).is_ok() {
            return Ok(());
        }
    }
    layers.iter().try_for_each(fs::remove_dir_all)?;
    copy_folder(&folder.source(), &folder.path, Path::new("")).map_err(doing("copying the working folder"))
}

fn make_all_read_only() -> io::Result<()> {
    for point in mount_points()?.iter().filter(|point| !point.starts_with("/proc")) {
        match remount(point, MountFlags::RDONLY) {
            // It is covered by another, or out of this user's reach.
            Ok(()) | Err(Errno::NOENT | Errno::ACCESS | Errno::INVAL | Errno::NOTCONN | Errno::STALE) => {}
            Err(error) => return Err(doing(format!("making {} read-only", point.display()))(error)),
        }
    }
    let is_read_only = statvfs("/")?.f_flag.contains(StatVfsMountFlags::RDONLY);
    if is_read_only { Ok(()) } else { Err(io::Error::other("/ cannot be made read-only")) }
}

/// A user namespace may not drop the flags that a mount came with.
fn remount(point: &Path, flags: MountFlags) -> Result<(), Errno> {
    let locked = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    let kept = MountFlags::from_bits_truncate(statvfs(point)?.f_flag.bits() as u32) & locked;
    mount_remount(point, MountFlags::BIND | kept | flags, "")
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let points = table.split(|byte| *byte == b'\n').filter_map(|line| line.split(|byte| *byte == b' ').nth(4));
    Ok(points.map(unescape).collect())
}

/// The kernel writes a space as `\040`.
fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut path = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}
