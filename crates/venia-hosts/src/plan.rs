//! Changes to files that can be shown first, and are then made together.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::disk::{self, Swap};
use crate::document::Format;
use crate::edit::Edit;
use crate::{Problem, Source, Undo, mask};

#[derive(Clone)]
pub struct Plan {
    pub(crate) source: Source,
    pub(crate) rewrites: Vec<Rewrite>,
    pub(crate) remembered: Vec<String>,
    pub(crate) purpose: Purpose,
}

#[derive(Clone)]
pub(crate) enum Purpose {
    Setup,
    /// `record` is the sealed record that the plan was made from, and `folders` are those that setup created.
    Undo {
        record: Vec<u8>,
        folders: Vec<PathBuf>,
    },
}

/// One file's whole text before and after. `None` means that there is no file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rewrite {
    pub file: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    pub edits: Vec<Edit>,
    pub new_folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileChange {
    #[schema(value_type = String)]
    pub file: PathBuf,
    /// A unified diff, with every value masked that could be a secret.
    pub diff: String,
}

impl Plan {
    /// Empty if everything is already as it should be.
    pub fn changes(&self) -> Vec<FileChange> {
        let change = |Rewrite { file, before, after, .. }: &Rewrite| FileChange {
            file: file.clone(),
            diff: mask::diff(file, Format::of(file), before.as_deref(), after.as_deref()),
        };
        self.rewrites.iter().map(change).collect()
    }

    /// For an undo, what every setup since the last undo asked to have remembered.
    pub fn remembered(&self) -> &[String] {
        &self.remembered
    }

    /// Changes all the files or none. Applying a plan again changes nothing.
    pub fn apply(&self, undo: &Undo) -> Result<(), Problem> {
        let mut pending = Vec::new();
        for rewrite in &self.rewrites {
            if !rewrite.swap().is_made()? {
                pending.push(rewrite);
            }
        }
        let files = pending.iter().map(|rewrite| rewrite.swap());
        // The record is written first and removed last, so a crash in between can still be undone.
        match &self.purpose {
            Purpose::Setup => {
                let notes = undo.adding(self.source, &pending, &self.remembered)?;
                disk::swap_all(&notes.iter().map(|note| note.swap()).chain(files).collect::<Vec<_>>())
            }
            Purpose::Undo { record, folders } => {
                let notes = undo.forgetting(self.source, record);
                notes.iter().try_for_each(|note| note.swap().is_made().map(drop))?;
                disk::swap_all(&files.chain(notes.iter().map(|note| note.swap())).collect::<Vec<_>>())?;
                disk::remove_folders(folders);
                Ok(())
            }
        }
    }
}

impl Rewrite {
    /// A file as it is now, not yet changed.
    pub fn of(file: &Path) -> Result<Self, Problem> {
        let before = disk::read_to_edit(file)?;
        let new_folders = disk::missing_folders(file);
        Ok(Self { file: file.to_owned(), after: before.clone(), before, edits: Vec::new(), new_folders })
    }

    fn swap(&self) -> Swap<'_> {
        let [from, to] = [&self.before, &self.after].map(|text| text.as_deref().map(str::as_bytes));
        Swap { file: &self.file, from, to }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = self.rewrites.iter().map(|rewrite| &rewrite.file).collect();
        f.debug_struct("Plan").field("source", &self.source).field("files", &files).finish_non_exhaustive()
    }
}
