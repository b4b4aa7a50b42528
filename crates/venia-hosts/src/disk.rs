//! Bounded reads, and writes that happen whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use crate::document::line_at;
use crate::{Problem, ProblemCode};

/// Claude Code keeps its history beside its servers, so its file can be large.
const MAX_MEGABYTES: u64 = 32;
const MAX_LINKS: usize = 40;

/// `None` if there is no such file.
pub(crate) fn read(file: &Path) -> Result<Option<Vec<u8>>, Problem> {
    read_up_to(file, MAX_MEGABYTES)
}

pub(crate) fn read_up_to(file: &Path, megabytes: u64) -> Result<Option<Vec<u8>>, Problem> {
    let attempt = || {
        // Opening a pipe would wait for ever.
        if !fs::metadata(file)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let (mut bytes, limit) = (Vec::new(), megabytes << 20);
        if File::open(file)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::other(format!("it is larger than {megabytes} MB")));
        }
        Ok(bytes)
    };
    match attempt() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => {
            Err(Problem::new(ProblemCode::Unreadable, format!("cannot be read: {error}")).in_file(file))
        }
    }
}

/// Takes UTF-8, and the UTF-16 that PowerShell writes.
pub(crate) fn read_text(file: &Path) -> Result<Option<String>, Problem> {
    let Some(bytes) = read(file)? else { return Ok(None) };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(Some(text.into_owned())),
        (text, _, true) => Err(not_utf8(file, text.as_bytes(), text.find('\u{fffd}').unwrap_or(0))),
    }
}

/// Takes only what can be written back byte for byte.
pub(crate) fn read_to_edit(file: &Path) -> Result<Option<String>, Problem> {
    let text = read(file)?.map(String::from_utf8).transpose();
    text.map_err(|error| not_utf8(file, error.as_bytes(), error.utf8_error().valid_up_to()))
}

fn not_utf8(file: &Path, bytes: &[u8], offset: usize) -> Problem {
    let problem = Problem::new(ProblemCode::Unreadable, "this is not UTF-8 text; save the file as UTF-8");
    problem.in_file(file).on_line(line_at(bytes, offset))
}

/// The file that a path leads to, even by a link to a file that does not exist yet.
pub(crate) fn resolve(file: &Path) -> PathBuf {
    let mut file = file.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&file) else { break };
        file.pop();
        file.push(target);
    }
    dunce::canonicalize(&file).unwrap_or(file)
}

/// The folders that writing a file would create, innermost first.
pub(crate) fn missing_folders(file: &Path) -> Vec<PathBuf> {
    resolve(file).ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect()
}

/// Only empty folders go.
pub(crate) fn remove_folders(folders: &[PathBuf]) {
    for folder in folders {
        fs::remove_dir(folder).ok();
    }
}

/// One file's contents, exchanged for others. `None` means that there is no file.
pub(crate) struct Swap<'a> {
    pub file: &'a Path,
    pub from: Option<&'a [u8]>,
    pub to: Option<&'a [u8]>,
}

/// Makes the swaps in order. If one fails, those before it are taken back.
pub(crate) fn swap_all(swaps: &[Swap]) -> Result<(), Problem> {
    let mut done = Vec::new();
    for swap in swaps {
        let folders = missing_folders(swap.file);
        if let Err(problem) = swap.make() {
            remove_folders(&folders);
            // Stopping at a failure keeps the undo record, which comes first, for what is still changed.
            done.into_iter().rev().try_for_each(|(made, folders): (&Swap, Vec<_>)| {
                Swap { file: made.file, from: made.to, to: made.from }
                    .make()
                    .map(|()| remove_folders(&folders))
            })?;
            return Err(problem);
        }
        done.push((swap, folders));
    }
    Ok(())
}

impl Swap<'_> {
    /// Whether the swap has been made. Fails if the file holds neither of the two contents.
    pub fn is_made(&self) -> Result<bool, Problem> {
        let now = read_up_to(self.file, crate::undo::MAX_RECORD_MEGABYTES)?;
        if now.as_deref() != self.from && now.as_deref() != self.to {
            let cause = "it changed after the preview was made, so nothing was written; try again";
            return Err(Problem::new(ProblemCode::ChangedSincePlanned, cause).in_file(self.file));
        }
        Ok(now.as_deref() == self.to)
    }

    fn make(&self) -> Result<(), Problem> {
        if self.is_made()? {
            return Ok(());
        }
        let target = resolve(self.file);
        self.to.map_or_else(|| fs::remove_file(&target), |bytes| replace(&target, bytes)).map_err(|error| {
            Problem::new(ProblemCode::Unwritable, format!("cannot be written: {error}")).in_file(self.file)
        })
    }
}

/// A new file can be read by its owner alone; an old one keeps its owner and permissions.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".venia-").tempfile_in(folder)?;
    draft.write_all(bytes)?;
    if let Ok(old) = fs::metadata(file) {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
