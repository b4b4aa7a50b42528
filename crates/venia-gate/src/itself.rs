//! Recognises Venia's own data folder and address.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde_json::Value;

use crate::paths::without_dots;

pub struct Itself {
    /// The data folder as it was given, and with links followed.
    folders: [PathBuf; 2],
    /// How text can spell something inside it.
    spellings: Vec<String>,
    port: u16,
    hosts: Vec<String>,
}

impl Itself {
    /// `hosts` are the names of this server besides loopback.
    pub fn new(data_folder: &Path, port: u16, hosts: Vec<String>) -> Self {
        let home = std::env::home_dir();
        let folders = [without_dots(data_folder), data_folder.canonicalize().unwrap_or(data_folder.into())];
        let from_home = home.iter().flat_map(|home| data_folder.strip_prefix(home));
        let from_home =
            from_home.flat_map(|rest| ["~", "$HOME", "${HOME}"].map(|home| Path::new(home).join(rest)));
        let spellings = folders.iter().cloned().chain(from_home);
        let mut spellings: Vec<_> =
            spellings.map(|path| format!("{}{MAIN_SEPARATOR}", path.display())).collect();
        spellings.dedup();
        Self { folders, spellings, port, hosts }
    }

    pub(crate) fn is_mentioned_in(&self, arguments: &Value) -> bool {
        venia_policy::names_address(arguments, self.port, &self.hosts)
            || self.spellings.iter().any(|spelling| venia_policy::mentions(arguments, spelling))
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }
}
