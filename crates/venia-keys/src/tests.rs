use std::sync::Arc;
use std::time::Duration;

use keyring_core::mock;
use tempfile::tempdir;

use super::*;
use crate::keychain::Connect;

fn keychain(connect: Option<Connect>) -> Keychain {
    Keychain { connect, time_to_put: Duration::from_secs(1), time_to_get: Duration::from_secs(1) }
}

fn working() -> Keychain {
    let store = mock::Store::new().unwrap();
    keychain(Some(Arc::new(move || Ok(store.clone()))))
}

#[test]
fn the_variable_wins_and_is_checked() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(KEY_FILE), "a".repeat(64)).unwrap();
    let given = "b".repeat(64);
    assert_eq!(master_key(folder.path(), Some(given.clone())).unwrap(), (given, Source::Variable));
    assert!(matches!(master_key(folder.path(), Some("b".repeat(62))), Err(Error::BadVariable)));
}

#[test]
fn each_folder_has_its_own_entry_and_finds_it_after_a_move() {
    let (root, store) = (tempdir().unwrap(), working());
    let [first, second, moved] = ["first", "second", "moved"].map(|name| root.path().join(name));
    let (key, source) = kept_key(&first, &store).unwrap();
    assert_eq!(source, Source::Keychain);
    assert!(!first.join(KEY_FILE).exists());
    assert_ne!(kept_key(&second, &store).unwrap().0, key);
    fs::rename(first, &moved).unwrap();
    assert_eq!(kept_key(&moved, &store).unwrap(), (key, Source::Keychain));
}

#[test]
fn without_a_store_the_key_goes_to_a_private_file_and_stays_there() {
    let folder = tempdir().unwrap();
    let made = kept_key(folder.path(), &keychain(None)).unwrap();
    assert_eq!(made.1, Source::File);
    assert_eq!(kept_key(folder.path(), &working()).unwrap(), made);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::metadata(folder.path().join(KEY_FILE)).unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_silent_store_is_not_waited_for() {
    let silent = keychain(Some(Arc::new(|| {
        loop {
            std::thread::park();
        }
    })));
    assert_eq!(kept_key(tempdir().unwrap().path(), &silent).unwrap().1, Source::File);
}

#[test]
fn a_key_out_of_reach_is_never_replaced() {
    let (folder, store) = (tempdir().unwrap(), working());
    let made = kept_key(folder.path(), &store).unwrap();
    for other in [keychain(None), working()] {
        assert!(matches!(kept_key(folder.path(), &other), Err(Error::OutOfReach { .. })));
    }
    assert_eq!(kept_key(folder.path(), &store).unwrap(), made);
}

#[test]
fn a_damaged_file_is_never_replaced() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(KEY_FILE), "abc").unwrap();
    assert!(matches!(kept_key(folder.path(), &working()), Err(Error::Damaged(_))));
}
