//! The data folder, through which commands find the running server.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use venia_keys::Source;
use venia_server::api::KeySource;
use venia_store::Vault;

pub const OWNER_TOKEN: &str = "VENIA_OWNER_TOKEN";
pub const MASTER_KEY: &str = "VENIA_MASTER_KEY";

const LOCK_FILE: &str = "server.lock";
const CONTACT_FILE: &str = "server.json";

/// A variable that is set but empty counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// How to reach a server. Agents can read this too, so its key can look but not answer.
#[derive(Serialize, Deserialize)]
pub struct Contact {
    pub url: String,
    pub key: String,
    pub pid: u32,
}

#[derive(Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn find() -> Result<Self> {
        let folder = match std::env::var_os("VENIA_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => {
                let platform =
                    directories::BaseDirs::new().context("there is no home folder: set VENIA_HOME")?;
                platform.data_local_dir().join("venia")
            }
        };
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Opens a file that only this user can read, creating it and the folder as needed.
    pub fn private_file(&self, name: &str) -> Result<File> {
        let (mut folder, mut file) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        let opened = folder
            .recursive(true)
            .create(&self.0)
            .and_then(|()| file.create(true).append(true).open(self.0.join(name)));
        opened.with_context(|| format!("cannot write to the data folder {}", self.0.display()))
    }

    /// Makes this process the folder's one server for as long as the file stays open.
    pub fn claim(&self) -> Result<File> {
        let lock = self.private_file(LOCK_FILE)?;
        // A command that is only checking holds the lock for an instant.
        for _ in 0..100 {
            match lock.try_lock() {
                Ok(()) => {
                    let _none_yet = fs::remove_file(self.0.join(CONTACT_FILE));
                    return Ok(lock);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the data folder"),
            }
        }
        bail!("Venia is already running with the data folder {}", self.0.display())
    }

    pub fn is_claimed(&self) -> bool {
        File::open(self.0.join(LOCK_FILE))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The last server's contact. Something else may have its port by now.
    pub fn last_contact(&self) -> Option<Contact> {
        serde_json::from_slice(&fs::read(self.0.join(CONTACT_FILE)).ok()?).ok()
    }

    pub fn running_server(&self) -> Result<Contact> {
        self.is_claimed()
            .then(|| self.last_contact())
            .flatten()
            .context("Venia is not running: start it with `venia`")
    }

    pub fn publish(&self, contact: &Contact) -> Result<()> {
        self.write_whole(CONTACT_FILE, &serde_json::to_string(contact)?)
    }

    pub fn vault(&self) -> Result<(Vault, KeySource)> {
        let (key, source) = venia_keys::master_key(&self.0, variable(MASTER_KEY))?;
        let source = match source {
            Source::Keychain => KeySource::Keychain,
            Source::File => KeySource::File,
            Source::Variable => KeySource::Variable,
        };
        Ok((Vault::new(&key).context("the master key is damaged")?, source))
    }

    /// The file is private, and is never seen half written.
    fn write_whole(&self, name: &str, content: &str) -> Result<()> {
        let write = || -> std::io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(content.as_bytes())?;
            file.as_file().sync_all()?;
            Ok(file.persist(self.0.join(name)).map(drop)?)
        };
        write().with_context(|| format!("cannot write {name} in {}", self.0.display()))
    }
}
