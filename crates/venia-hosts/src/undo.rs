//! The sealed record of what setup did to a program, and the plan that takes it all back.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::{self, Swap};
use crate::document::Format;
use crate::edit::Draft;
use crate::plan::{Purpose, Rewrite};
use crate::setup::codex_apps_off;
use crate::{Plan, Problem, ProblemCode, Source};

pub(crate) const MAX_RECORD_MEGABYTES: u64 = 256;
/// An empty file beside the record, so that this one fact can be read without the key.
const CODEX_APPS_MARK: &str = "codex-apps-blocked";

type Seal = Box<dyn Fn(&str) -> Vec<u8> + Send + Sync>;
type Open = Box<dyn Fn(&[u8]) -> Option<String> + Send + Sync>;

/// Where the records are kept, and how they are encrypted: they hold the removed entries with their keys.
pub struct Undo {
    folder: PathBuf,
    seal: Seal,
    open: Open,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Of every setup since the last undo, oldest first.
    rewrites: Vec<Rewrite>,
    remembered: Vec<String>,
}

/// A change to one of our own files.
pub(crate) struct Note {
    file: PathBuf,
    from: Option<Vec<u8>>,
    to: Option<Vec<u8>>,
}

/// Whether it was setup that switched off Codex's apps, rather than the person.
pub fn blocks_codex_apps(undo_folder: &Path) -> bool {
    undo_folder.join(CODEX_APPS_MARK).exists()
}

/// `None` if the program was never set up, or has been restored already.
pub fn plan_undo(source: Source, undo: &Undo) -> Result<Option<Plan>, Problem> {
    let Some((sealed, record)) = undo.load(source)? else { return Ok(None) };
    let mut rewrites: Vec<Rewrite> = Vec::new();
    for done in record.rewrites.iter().rev() {
        let target = disk::resolve(&done.file);
        let known = rewrites.iter().position(|rewrite| disk::resolve(&rewrite.file) == target);
        let index = known.unwrap_or(rewrites.len());
        if known.is_none() {
            rewrites.push(Rewrite::of(&done.file)?);
        }
        let text = &mut rewrites[index].after;
        *text = without(done, text.take()).map_err(|problem| problem.in_file(&done.file))?;
    }
    rewrites.retain(|rewrite| rewrite.before != rewrite.after);
    let mut folders: Vec<_> = record.rewrites.into_iter().flat_map(|done| done.new_folders).collect();
    folders.sort_by_key(|folder| Reverse(folder.components().count()));
    let purpose = Purpose::Undo { record: sealed, folders };
    Ok(Some(Plan { source, rewrites, remembered: record.remembered, purpose }))
}

/// A file's text with one setup taken back. A file that has been deleted since stays deleted.
fn without(done: &Rewrite, now: Option<String>) -> Result<Option<String>, Problem> {
    if now == done.after || now == done.before {
        return Ok(done.before.clone());
    }
    let Some(now) = now else { return Ok(None) };
    let [before, after] = [&done.before, &done.after].map(|text| text.as_deref().unwrap_or_default());
    let mut draft = Draft::new(Format::of(&done.file), &now)?;
    draft.undo(&done.edits, before, after)?;
    Ok((done.before.is_some() || !draft.is_blank()).then_some(draft.text))
}

impl Undo {
    pub fn new(folder: PathBuf, seal: Seal, open: Open) -> Self {
        Self { folder, seal, open }
    }

    /// What must be written so that these rewrites can be undone too.
    pub(crate) fn adding(
        &self,
        source: Source,
        rewrites: &[&Rewrite],
        remember: &[String],
    ) -> Result<Vec<Note>, Problem> {
        let (from, record) = self.load(source)?.unzip();
        let mut record = record.unwrap_or_default();
        let fresh: Vec<_> =
            remember.iter().filter(|text| !record.remembered.contains(text)).cloned().collect();
        if rewrites.is_empty() && fresh.is_empty() {
            return Ok(Vec::new());
        }
        record.remembered.extend(fresh);
        record.rewrites.extend(rewrites.iter().copied().cloned());
        let file = self.record_file(source);
        let unwritable =
            |cause: &dyn fmt::Display| Problem::new(ProblemCode::Unwritable, cause).in_file(&file);
        let sealed = (self.seal)(&serde_json::to_string(&record).map_err(|error| unwritable(&error))?);
        if sealed.len() as u64 > MAX_RECORD_MEGABYTES << 20 {
            return Err(unwritable(&"the record of earlier setups is full; undo them first"));
        }
        let mut notes = vec![Note { file, from, to: Some(sealed) }];
        if rewrites.iter().any(|rewrite| rewrite.edits.contains(&codex_apps_off())) {
            let from = blocks_codex_apps(&self.folder).then(Vec::new);
            notes.push(Note { file: self.folder.join(CODEX_APPS_MARK), from, to: Some(Vec::new()) });
        }
        Ok(notes)
    }

    /// What must be removed once `record` has been undone.
    pub(crate) fn forgetting(&self, source: Source, record: &[u8]) -> Vec<Note> {
        let mark = Note { file: self.folder.join(CODEX_APPS_MARK), from: Some(Vec::new()), to: None };
        let record = Note { file: self.record_file(source), from: Some(record.to_vec()), to: None };
        (source == Source::Codex).then_some(mark).into_iter().chain([record]).collect()
    }

    fn record_file(&self, source: Source) -> PathBuf {
        self.folder.join(format!("{}.undo", source.id()))
    }

    fn load(&self, source: Source) -> Result<Option<(Vec<u8>, Record)>, Problem> {
        let file = self.record_file(source);
        let Some(sealed) = disk::read_up_to(&file, MAX_RECORD_MEGABYTES)? else { return Ok(None) };
        let record =
            (self.open)(&sealed).and_then(|text| serde_json::from_str(&text).ok()).ok_or_else(|| {
                let cause = "this record of an earlier setup is damaged, or was sealed with another key; \
                         deleting it gives up undoing that setup";
                Problem::new(ProblemCode::Unreadable, cause).in_file(&file)
            })?;
        Ok(Some((sealed, record)))
    }
}

impl Note {
    pub fn swap(&self) -> Swap<'_> {
        Swap { file: &self.file, from: self.from.as_deref(), to: self.to.as_deref() }
    }
}

impl fmt::Debug for Undo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Undo").field("folder", &self.folder).finish_non_exhaustive()
    }
}
