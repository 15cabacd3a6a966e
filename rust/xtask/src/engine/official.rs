//! The Godot project's own release, downloaded and checked against its published SHA-512.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use ureq::{Agent, Proxy};

pub const VERSION: &str = "4.6.3-stable";
const SUMS: &str = "SHA512-SUMS.txt";

/// One platform's editor build.
pub struct Release {
    /// The address of the folder that holds the archive and the list of checksums.
    url: String,
    archive: String,
    /// The executable's path inside the archive.
    executable: String,
    proxy: Option<Proxy>,
}

/// The archive arrived whole, but is not the one that was published.
#[derive(Debug)]
pub struct ChecksumMismatch {
    archive: String,
}

impl fmt::Display for ChecksumMismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = "try again, or set GODOT to an engine that you trust";
        write!(out, "{} does not match its SHA-512 in {SUMS} and was discarded; {advice}", self.archive)
    }
}

impl std::error::Error for ChecksumMismatch {}

impl Release {
    pub fn for_this_machine() -> Result<Self> {
        let stem = format!("Godot_v{VERSION}");
        // On Windows only the console wrapper passes the engine's output on.
        let (platform, executable) = match (OS, ARCH) {
            ("linux", "x86_64") => ("linux.x86_64", format!("{stem}_linux.x86_64")),
            ("linux", "aarch64") => ("linux.arm64", format!("{stem}_linux.arm64")),
            ("windows", "x86_64") => ("win64.exe", format!("{stem}_win64_console.exe")),
            ("windows", "aarch64") => ("windows_arm64.exe", format!("{stem}_windows_arm64_console.exe")),
            ("macos", _) => ("macos.universal", "Godot.app/Contents/MacOS/Godot".to_owned()),
            _ => bail!("no official build is known for {OS} on {ARCH}"),
        };
        Ok(Self {
            url: format!("https://github.com/godotengine/godot/releases/download/{VERSION}"),
            archive: format!("{stem}_{platform}.zip"),
            executable,
            proxy: Proxy::try_from_env(),
        })
    }

    pub fn executable(&self, folder: &Path) -> PathBuf {
        folder.join(&self.executable)
    }

    /// Unpacks the release as `folder` and returns the executable. A failure leaves nothing behind.
    pub fn install(&self, folder: &Path) -> Result<PathBuf> {
        eprintln!("Fetching {}/{}", self.url, self.archive);
        let agent = self.agent();
        let published = self.published_checksum(&agent)?;
        let mut archive = tempfile::tempfile()?;
        let found = self.download(&agent, &mut archive).with_context(|| format!("cannot download {}", self.archive))?;
        if !found.eq_ignore_ascii_case(&published) {
            return Err(ChecksumMismatch { archive: self.archive.clone() }.into());
        }
        super::install_atomically(folder, |staging| {
            zip::ZipArchive::new(archive)?.extract(staging)?;
            let executable = self.executable(staging);
            ensure!(executable.is_file(), "{} does not contain {}", self.archive, self.executable);
            #[cfg(unix)]
            std::fs::set_permissions(executable, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            Ok(())
        })?;
        Ok(self.executable(folder))
    }

    /// Gives up soon on a dead network, but lets a slow download take as long as it needs.
    fn agent(&self) -> Agent {
        Agent::config_builder()
            .proxy(self.proxy.clone())
            .timeout_resolve(Some(Duration::from_secs(5)))
            .timeout_connect(Some(Duration::from_secs(8)))
            .timeout_per_read(Some(Duration::from_secs(30)))
            .build()
            .into()
    }

    fn published_checksum(&self, agent: &Agent) -> Result<String> {
        let sums = agent
            .get(format!("{}/{SUMS}", self.url))
            .call()
            .and_then(|mut response| response.body_mut().read_to_string())
            .with_context(|| format!("cannot download {SUMS}"))?;
        sums.lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, name)| name.trim().trim_start_matches('*') == self.archive)
            .map(|(sum, _)| sum.to_owned())
            .with_context(|| format!("{SUMS} does not list {}", self.archive))
    }

    /// Returns the SHA-512 of what was written, in hexadecimal.
    fn download(&self, agent: &Agent, file: &mut File) -> Result<String> {
        let body = agent.get(format!("{}/{}", self.url, self.archive)).call()?.into_body();
        let total = body.content_length();
        let report_every = total.map_or(0, |total| total / 10).max(1 << 20);
        let mut reader = body.into_reader();
        let mut hash = Sha512::new();
        let mut buffer = vec![0; 1 << 16];
        let (mut received, mut reported) = (0, 0);
        loop {
            let count = reader.read(&mut buffer)?;
            if count == 0 {
                return Ok(hexadecimal(&hash.finalize()));
            }
            hash.update(&buffer[..count]);
            file.write_all(&buffer[..count])?;
            received += count as u64;
            if received - reported >= report_every {
                reported = received;
                let of_total = total.map(|total| format!(" of {}", total >> 20)).unwrap_or_default();
                eprintln!("  {}{of_total} MiB", received >> 20);
            }
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor};
    use std::net::TcpListener;

    use super::*;
    use crate::workspace;

    const PROGRAM: &[u8] = b"#!/bin/sh\necho 4.6.3.stable\n";

    fn archive_of(name: &str) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(PROGRAM).unwrap();
        writer.finish().unwrap().into_inner()
    }

    fn response(status: &str, body: &[u8]) -> Vec<u8> {
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
        [head.as_bytes(), body].concat()
    }

    fn sums_for(archive: &[u8]) -> Vec<u8> {
        let sums =
            format!("{}  mono_engine.zip\n{}  engine.zip\n", "0".repeat(128), hexadecimal(&Sha512::digest(archive)));
        response("200 OK", sums.as_bytes())
    }

    /// A release on a loopback server that sends these raw responses.
    fn mock_release(sums: Vec<u8>, archive: Vec<u8>) -> Release {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let reply = match request[0].split(' ').nth(1) {
                    Some("/SHA512-SUMS.txt") => &sums,
                    Some("/engine.zip") => &archive,
                    _ => &response("404 Not Found", b""),
                };
                stream.write_all(reply).unwrap();
            }
        });
        Release { url, archive: "engine.zip".into(), executable: "engine".into(), proxy: None }
    }

    /// The error from an install that must fail and leave the cache empty.
    fn refusal(sums: Vec<u8>, archive: Vec<u8>) -> anyhow::Error {
        let cache = tempfile::tempdir().unwrap();
        let error = mock_release(sums, archive).install(&cache.path().join("godot")).unwrap_err();
        assert_eq!(workspace::entries(cache.path()).unwrap(), Vec::<PathBuf>::new());
        error
    }

    #[test]
    fn a_good_download_is_installed_and_executable() {
        let (cache, archive) = (tempfile::tempdir().unwrap(), archive_of("engine"));
        let folder = cache.path().join("godot");
        let path = mock_release(sums_for(&archive), response("200 OK", &archive)).install(&folder).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), PROGRAM);
        assert_eq!(workspace::entries(cache.path()).unwrap(), [folder]);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o755);
    }

    #[test]
    fn a_wrong_checksum_is_told_apart_from_an_outage() {
        let error = refusal(sums_for(b"something else"), response("200 OK", &archive_of("engine")));
        assert!(error.is::<ChecksumMismatch>(), "{error:#}");
    }

    #[test]
    fn a_missing_archive_is_an_outage() {
        let error = refusal(sums_for(&archive_of("engine")), response("404 Not Found", b""));
        assert!(format!("{error:#}").contains("404") && !error.is::<ChecksumMismatch>(), "{error:#}");
    }

    #[test]
    fn a_truncated_download_is_an_outage() {
        let archive = archive_of("engine");
        let mut cut = response("200 OK", &archive);
        cut.truncate(cut.len() - 20);
        assert_eq!(refusal(sums_for(&archive), cut).to_string(), "cannot download engine.zip");
    }

    #[test]
    fn nothing_is_installed_without_a_published_checksum() {
        let reason = |sums| refusal(sums, response("200 OK", &archive_of("engine"))).to_string();
        assert_eq!(reason(response("404 Not Found", b"")), "cannot download SHA512-SUMS.txt");
        assert_eq!(reason(response("200 OK", b"00  other.zip\n")), "SHA512-SUMS.txt does not list engine.zip");
    }

    #[test]
    fn an_archive_without_the_engine_is_not_installed() {
        let archive = archive_of("readme");
        let error = refusal(sums_for(&archive), response("200 OK", &archive));
        assert_eq!(error.to_string(), "engine.zip does not contain engine");
    }
}
