//! Tells whether a call points at Venia's own data folder or address.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use venia_store::Endpoint;

use crate::Connector;

pub struct Itself {
    /// The data folder as it was given, and with links followed.
    folders: [PathBuf; 2],
    /// How text can spell something inside it.
    spellings: Vec<String>,
    home: Option<PathBuf>,
    port: u16,
    hosts: Vec<String>,
}

impl Itself {
    /// `hosts` are the names of this server besides loopback.
    pub fn new(data_folder: &Path, port: u16, hosts: Vec<String>) -> Self {
        let home = std::env::home_dir();
        let folders = [without_dots(data_folder), with_links_followed(data_folder)];
        let from_home = home.iter().flat_map(|home| data_folder.strip_prefix(home));
        let from_home =
            from_home.flat_map(|rest| ["~", "$HOME", "${HOME}"].map(|home| Path::new(home).join(rest)));
        let spellings = folders.iter().cloned().chain(from_home);
        let mut spellings: Vec<_> =
            spellings.map(|path| format!("{}{MAIN_SEPARATOR}", path.display())).collect();
        spellings.dedup();
        Self { folders, spellings, home, port, hosts }
    }

    pub(crate) async fn is_named(self: &Arc<Self>, arguments: &Value, connector: &Connector) -> bool {
        if venia_policy::names_address(arguments, self.port, &self.hosts)
            || self.spellings.iter().any(|spelling| venia_policy::mentions(arguments, spelling))
        {
            return true;
        }
        let paths = venia_policy::paths(arguments);
        if paths.is_empty() {
            return false;
        }
        let bases = self.bases(connector);
        let paths: Vec<PathBuf> = paths.iter().map(|path| self.expand_home(path)).collect();
        let itself = self.clone();
        let reaches = move |path: &PathBuf| match path.is_absolute() {
            true => itself.holds(path),
            false => bases.iter().any(|base| itself.holds(&base.join(path))),
        };
        tokio::task::spawn_blocking(move || paths.iter().any(reaches)).await.unwrap_or(true)
    }

    /// A program may take a relative path from where it runs, or from any folder on its command line.
    fn bases(&self, connector: &Connector) -> Vec<PathBuf> {
        let Some(Endpoint::Program(program)) = &connector.endpoint else { return Vec::new() };
        let named =
            program.args.iter().filter_map(|arg| arg.rsplit('=').next()).filter(|arg| !arg.starts_with('-'));
        named.map(|arg| program.folder.join(self.expand_home(arg))).chain([program.folder.clone()]).collect()
    }

    fn expand_home(&self, path: &str) -> PathBuf {
        match (&self.home, Path::new(path).strip_prefix("~")) {
            (Some(home), Ok(rest)) => home.join(rest),
            _ => path.into(),
        }
    }

    /// Some programs drop `..` before following links and some after, so both are tried.
    fn holds(&self, path: &Path) -> bool {
        let plain = without_dots(path);
        let is_inside = |path: &Path| self.folders.iter().any(|folder| path.starts_with(folder));
        is_inside(&plain)
            || is_inside(&with_links_followed(&plain))
            || (plain != path && is_inside(&with_links_followed(path)))
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
        plain
    })
}

/// The path need not exist: the part that does is resolved, and the rest is appended.
fn with_links_followed(path: &Path) -> PathBuf {
    let resolved = path
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?)));
    without_dots(resolved.as_deref().unwrap_or(path))
}
