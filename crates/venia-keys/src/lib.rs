//! The master key of a data folder, which seals every other secret.

mod keychain;
#[cfg(test)]
mod tests;

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use keychain::Keychain;

const KEY_FILE: &str = "master.key";
/// Names the folder's entry in the credential store. It travels with the folder, and is no secret.
const ENTRY_FILE: &str = "keychain.id";
const KEY_SIZE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Keychain,
    File,
    Variable,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("VENIA_MASTER_KEY must be 64 hex digits")]
    BadVariable,
    #[error("{} is damaged", .0.display())]
    Damaged(PathBuf),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error(
        "the key to this data folder is in the system's credential store (service venia, entry {entry}), but \
         {cause}. Unlock the store and start Venia from your desktop session, or give the key in \
         VENIA_MASTER_KEY"
    )]
    OutOfReach { entry: String, cause: String },
}

/// The key as 64 hex digits, made on first use. The caller holds the folder's lock.
///
/// This blocks, for up to half a minute if the credential store asks to be unlocked.
pub fn master_key(data_folder: &Path, variable: Option<String>) -> Result<(String, Source), Error> {
    match variable {
        Some(key) => Ok((well_formed(&key).ok_or(Error::BadVariable)?, Source::Variable)),
        None => kept_key(data_folder, &Keychain::system()),
    }
}

fn kept_key(folder: &Path, keychain: &Keychain) -> Result<(String, Source), Error> {
    let (key_file, entry_file) = (folder.join(KEY_FILE), folder.join(ENTRY_FILE));
    if let Some(key) = read(&key_file)? {
        return Ok((well_formed(&key).ok_or(Error::Damaged(key_file))?, Source::File));
    }
    if let Some(entry) = read(&entry_file)? {
        let entry = entry.trim();
        if entry.is_empty() {
            return Err(Error::Damaged(entry_file));
        }
        let key = keychain.get(entry).and_then(|key| well_formed(&key).ok_or("the entry is damaged".into()));
        let key = key.map_err(|cause| Error::OutOfReach { entry: entry.into(), cause })?;
        return Ok((key, Source::Keychain));
    }
    let (key, entry) = (random_hex::<KEY_SIZE>(), format!("master-key-{}", random_hex::<8>()));
    let (file, content, source) = if keychain.put(&entry, &key) {
        (entry_file, &entry, Source::Keychain)
    } else {
        (key_file, &key, Source::File)
    };
    create(folder, &file, content).map_err(|error| Error::Write(file, error))?;
    Ok((key, source))
}

fn well_formed(key: &str) -> Option<String> {
    let key = key.trim();
    hex::decode_to_slice(key, &mut [0; KEY_SIZE]).is_ok().then(|| key.into())
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

fn read(file: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Error::Read(file.into(), error)),
    }
}

/// The file is private, is never seen half written, and replaces nothing.
fn create(folder: &Path, file: &Path, content: &str) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft.persist_noclobber(file).map(drop)?)
}
