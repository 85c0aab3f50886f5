//! Archives and folders: what is read of them, and their limits.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use kubesquall::import::{ENTRY_LIMIT, Report};
use tar::{EntryType, Header};

use crate::{
    program::Folder,
    support::{Import, assert_has},
};

const ERROR: &str = "Error from server: etcdserver: leader changed\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// The builder would refuse a path that leads outside.
fn entry(path: &str, kind: EntryType, size: u64, content: &str) -> Vec<u8> {
    let mut header = Header::new_ustar();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    [header.as_bytes(), content.as_bytes(), &vec![0; content.len().next_multiple_of(512) - content.len()]].concat()
}

pub fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    gzip(
        &files
            .iter()
            .flat_map(|(path, text)| entry(path, EntryType::Regular, text.len() as u64, text))
            .collect::<Vec<_>>(),
    )
}

fn refusal(bytes: &[u8]) -> String {
    Report::from_reader("report", bytes).err().expect("it is refused").to_string()
}

#[test]
fn a_log_is_read_from_gzip_tar_and_zip() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("job/3_Install.txt", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(ERROR.as_bytes()).unwrap();
    for bytes in
        [gzip(ERROR.as_bytes()), tar_gz(&[("a.log", ERROR), ("b.png", "\0\0\0")]), zip.finish().unwrap().into_inner()]
    {
        assert_eq!(
            Import::of_report(&Report::from_reader("logs", &bytes[..]).unwrap()).causes(),
            ["etcd-leader-changed"]
        );
    }
}

#[test]
fn links_and_paths_that_lead_outside_are_neither_read_nor_written() {
    let other = "Code: 503. Vault is sealed";
    let folder = Folder::with(&[("logs/a.log", ERROR), ("private.txt", other)]);
    std::os::unix::fs::symlink("../private.txt", folder.path().join("logs/b.log")).unwrap();
    let file = |path: &str, text: &str| entry(path, EntryType::Regular, text.len() as u64, text);
    let absolute = folder.path().join("absolute");
    let entries = [
        file("a.log", ERROR),
        file("../escaped", other),
        file(absolute.to_str().unwrap(), other),
        entry("link", EntryType::Symlink, 0, ""),
    ];
    std::fs::write(folder.path().join("logs.tar"), entries.concat()).unwrap();
    for (input, skipped) in [("logs.tar", "note: 3 links"), ("logs", "note: 1 links")] {
        let ran = folder.run(&format!("import {input} --out out"));
        ran.assert(0, &["cause: etcd-leader-changed", skipped]);
        assert!(!ran.stdout.contains("vault"));
    }
    assert!(!absolute.exists() && !folder.path().join("escaped").exists());
}

#[test]
fn what_is_past_a_limit_or_damaged_is_refused() {
    assert_has(&refusal(&entry("huge", EntryType::Regular, 1 << 32, "")), &["limit of 256 MiB"]);
    assert_has(&refusal(&gzip(&vec![b'a'; 1 << 20]).repeat(257)), &["limit of 256 MiB"]);
    assert_has(&refusal(&entry("a", EntryType::Directory, 0, "").repeat(ENTRY_LIMIT + 1)), &["limit of 50000 entries"]);
    assert_has(&refusal(&tar_gz(&[("a.log", &ERROR.repeat(99))])[..60]), &["cannot be read"]);
    assert_has(&refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"), &["neither text nor"]);
    assert_has(&refusal(b" \n"), &["is empty"]);
}
