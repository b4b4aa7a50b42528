//! The system's credential store, which may be absent, locked or silent.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use keyring_core::{CredentialStore, Entry};

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store;

const SERVICE: &str = "venia";

pub type Connect = Arc<dyn Fn() -> keyring_core::Result<Arc<CredentialStore>> + Send + Sync>;

pub struct Keychain {
    /// `None` where there can be no store.
    pub connect: Option<Connect>,
    pub time_to_put: Duration,
    /// Longer, because no file can stand in and the person may have a password to type.
    pub time_to_get: Duration,
}

impl Keychain {
    pub fn system() -> Self {
        let connect: Connect = Arc::new(|| Ok(Store::new()?));
        Self {
            connect: may_exist().then_some(connect),
            time_to_put: Duration::from_secs(4),
            time_to_get: Duration::from_secs(30),
        }
    }

    pub fn get(&self, name: &str) -> Result<String, String> {
        self.with_entry(name, self.time_to_get, Entry::get_password, |_| ())
    }

    /// Whether the store took the key and gave it back.
    pub fn put(&self, name: &str, key: &str) -> bool {
        let written = key.to_owned();
        let round_trip =
            move |entry: &Entry| entry.set_password(&written).and_then(|()| entry.get_password());
        let withdraw = |entry: &Entry| drop(entry.delete_credential());
        self.with_entry(name, self.time_to_put, round_trip, withdraw).is_ok_and(|read| read == key)
    }

    /// A call to the store cannot be cancelled, so it gets a thread that can be left behind.
    fn with_entry(
        &self,
        name: &str,
        time: Duration,
        work: impl FnOnce(&Entry) -> keyring_core::Result<String> + Send + 'static,
        when_too_late: fn(&Entry),
    ) -> Result<String, String> {
        let connect = self.connect.clone().ok_or("this session has no such store")?;
        let name = name.to_owned();
        // Without a buffer, a send succeeds only if the answer is taken.
        let (answer, answered) = mpsc::sync_channel(0);
        thread::spawn(move || match connect().and_then(|store| store.build(SERVICE, &name, None)) {
            Ok(entry) => answer.send(work(&entry)).unwrap_or_else(|_| when_too_late(&entry)),
            Err(error) => drop(answer.send(Err(error))),
        });
        answered.recv_timeout(time).map_err(|_| "the store does not answer")?.map_err(|error| match error {
            keyring_core::Error::NoEntry => "the store has no such entry".into(),
            error => format!("the store cannot be read ({error})"),
        })
    }
}

/// The Secret Service lives on the session bus. Only a socket counts: other addresses launch a program.
fn may_exist() -> bool {
    if cfg!(any(windows, target_os = "macos")) {
        return true;
    }
    match std::env::var("DBUS_SESSION_BUS_ADDRESS") {
        Ok(address) => address.starts_with("unix:"),
        Err(_) => std::env::var_os("XDG_RUNTIME_DIR")
            .is_some_and(|folder| std::path::Path::new(&folder).join("bus").exists()),
    }
}
