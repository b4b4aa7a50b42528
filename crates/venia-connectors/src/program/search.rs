//! Finds a program even when Venia was started from a desktop icon, with a bare PATH.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::OnceCell;

use crate::{Fault, FaultKind};

/// Where installers and version managers put programs, from the home folder.
const USUAL_FOLDERS: [&str; 13] = [
    ".local/bin",
    ".volta/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/fnm/aliases/default/bin",
    ".bun/bin",
    ".deno/bin",
    ".cargo/bin",
    ".pyenv/shims",
    ".npm-global/bin",
    "AppData/Roaming/npm",
    "/opt/homebrew/bin",
    "/usr/local/bin",
];

pub(crate) struct Found {
    program: PathBuf,
    /// The PATH on which it was found, where its interpreter is too.
    search_path: OsString,
}

impl Found {
    /// With the person's environment, but for Venia's own variables.
    pub(crate) fn command(&self, folder: &Path) -> Command {
        let mut command = without_our_variables(&self.program);
        command.current_dir(folder).env("PATH", &self.search_path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

fn without_our_variables(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"VENIA_")));
    command
}

/// `own_path` is a PATH that the connector was given, which is then the only one.
pub(crate) async fn find(name: &str, own_path: Option<&String>, folder: &Path) -> Result<Found, Fault> {
    let is_path = name.contains(std::path::is_separator);
    let mut search_path = own_path.map_or_else(|| widened(std::env::var_os("PATH")), OsString::from);
    if own_path.is_none() && !is_path && which::which_in(name, Some(&search_path), folder).is_err() {
        search_path = login_path().await.map_or(search_path.clone(), |login| joined([search_path, login]));
    }
    find_on(name, search_path.clone(), folder).ok_or_else(|| {
        let place = if is_path { folder.as_os_str() } else { &search_path };
        FaultKind::NotFound
            .because(format!("the program {name} was not found; Venia looked in {}", place.display()))
    })
}

/// Looks without running the person's shell.
pub(crate) fn find_quietly(name: &str) -> Option<Found> {
    find_on(name, widened(std::env::var_os("PATH")), &std::env::current_dir().unwrap_or_default())
}

fn find_on(name: &str, search_path: OsString, folder: &Path) -> Option<Found> {
    Some(Found { program: which::which_in(name, Some(&search_path), folder).ok()?, search_path })
}

fn widened(path: Option<OsString>) -> OsString {
    let home = std::env::home_dir().unwrap_or_default();
    let usual = USUAL_FOLDERS.iter().map(|folder| home.join(folder)).chain(newest_nvm(&home));
    joined(path.into_iter().chain(usual.filter(|folder| folder.is_dir()).map(OsString::from)))
}

fn newest_nvm(home: &Path) -> Option<PathBuf> {
    let versions = std::fs::read_dir(home.join(".nvm/versions/node")).ok()?.flatten();
    let number =
        |name: OsString| name.to_string_lossy().split(['v', '.']).flat_map(str::parse).collect::<Vec<u32>>();
    Some(versions.max_by_key(|version| number(version.file_name()))?.path().join("bin"))
}

fn joined(paths: impl IntoIterator<Item = OsString>) -> OsString {
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in paths.into_iter().flat_map(|path| std::env::split_paths(&path).collect::<Vec<_>>()) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    std::env::join_paths(folders).unwrap_or_default()
}

/// The PATH that the person's terminal has.
async fn login_path() -> Option<OsString> {
    static PATH: OnceCell<Option<OsString>> = OnceCell::const_new();
    let ask_shell = async || {
        let mut shell = without_our_variables(std::env::var_os("SHELL")?);
        shell
            .args(["-ilc", "echo; /usr/bin/env"])
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        #[cfg(unix)]
        shell.process_group(0);
        let printed = tokio::time::timeout(Duration::from_secs(5), shell.output()).await.ok()?.ok()?.stdout;
        String::from_utf8_lossy(&printed)
            .lines()
            .find_map(|line| line.strip_prefix("PATH="))
            .map(OsString::from)
    };
    PATH.get_or_init(ask_shell).await.clone()
}
