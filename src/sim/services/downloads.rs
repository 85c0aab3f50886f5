//! A web server whose files are data.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Write},
};

use flate2::{Compression, write::GzEncoder};
use ring::digest::{SHA256, digest};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::web::{self, Answer, Call};
use crate::outside::Download;

const TEXT: &str = "text/plain; charset=utf-8";

pub fn answer(files: &BTreeMap<String, Download>, call: &Call) -> Answer {
    if !matches!(&*call.method, "GET" | "HEAD") {
        return web::bytes(405, TEXT, "Method Not Allowed\n");
    }
    match files.get(&format!("/{}", call.path().join("/"))) {
        None => web::bytes(404, TEXT, "404 page not found\n"),
        Some(Download::Redirect { redirect }) => web::with_header(web::bytes(302, TEXT, ""), "location", redirect),
        Some(Download::Checksums { checksums }) => {
            let line = |path: &String| {
                let sum = digest(&SHA256, &content(files.get(path)?)?);
                let sum: String = sum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
                Some(format!("{sum}  {}\n", path.rsplit('/').next()?))
            };
            web::bytes(200, TEXT, checksums.iter().filter_map(line).collect::<String>())
        }
        Some(file) => web::bytes(200, "application/octet-stream", content(file)?),
    }
}

fn content(file: &Download) -> Option<Vec<u8>> {
    match file {
        Download::File(text) => Some(text.clone().into()),
        Download::Zip { zip: members } => zip(members).ok(),
        Download::TarGz { tar_gz: members } => {
            let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
            packed.write_all(&tar(members.iter().map(|(name, text)| (&**name, 0o755, text.as_bytes()))).ok()?).ok()?;
            packed.finish().ok()
        }
        Download::Redirect { .. } | Download::Checksums { .. } => None,
    }
}

fn zip(members: &BTreeMap<String, String>) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// An archive of files, each with its path and mode.
pub fn tar<'a>(files: impl Iterator<Item = (&'a str, u32, &'a [u8])>) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, mode, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_mode(mode);
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, content)?;
    }
    archive.into_inner()
}
