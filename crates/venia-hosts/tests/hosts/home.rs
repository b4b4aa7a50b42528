//! A home folder with a project in it, and nothing else until a test writes it.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use venia_hosts::{Entry, Found, Places, Plan, Setup, Source, Undo, find, plan, plan_undo};

pub const CLAUDE: &str = ".claude.json";
pub const CLAUDE_SETTINGS: &str = ".claude/settings.json";
pub const CODEX: &str = ".codex/config.toml";
pub const CURSOR: &str = ".cursor/mcp.json";
pub const VSCODE: &str = "apps/Code/User/mcp.json";

pub struct Home {
    _folder: TempDir,
    pub places: Places,
    pub records: PathBuf,
    pub undo: Undo,
}

pub fn program() -> PathBuf {
    std::env::current_exe().unwrap()
}

pub fn entry(agent: &str) -> Entry {
    Entry { command: program().display().to_string(), args: vec!["mcp".into(), agent.into()], env: [].into() }
}

impl Home {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let (home, records) = (folder.path().join("home"), folder.path().join("records"));
        fs::create_dir_all(home.join("project")).unwrap();
        let places =
            Places { app_data: home.join("apps"), ..Places::new(home.clone(), Some(home.join("project"))) };
        let undo = Undo::new(
            records.clone(),
            Box::new(|text| text.bytes().map(|byte| !byte).collect()),
            Box::new(|sealed| String::from_utf8(sealed.iter().map(|byte| !byte).collect()).ok()),
        );
        let home = Self { _folder: folder, places, records, undo };
        let project = home.path("project").display().to_string().replace('\\', "/");
        files.iter().for_each(|(file, text)| home.write(file, text.replace("PROJECT", &project)));
        home
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.places.home.join(file)
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn change(&self, file: &str, from: &str, to: &str) {
        let text = self.read(file);
        assert!(text.contains(from), "{text}");
        self.write(file, text.replacen(from, to, 1));
    }

    pub fn settings(&self, file: &str) -> Value {
        let text = self.read(file);
        if file.ends_with("toml") {
            return toml_edit::de::from_str(&text).unwrap();
        }
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap()
    }

    pub fn found(&self, name: &str) -> Found {
        find(&self.places).servers.into_iter().find(|found| found.server.name == name).unwrap()
    }

    /// A setup that moves every server and blocks direct calls.
    pub fn everything(&self) -> Setup {
        Setup {
            entry: entry("helper"),
            remove: find(&self.places).servers,
            block_direct: true,
            remember: vec![],
        }
    }

    pub fn plan(&self, source: Source) -> Plan {
        plan(source, &self.places, &self.everything()).unwrap()
    }

    pub fn set_up(&self, source: Source, setup: &Setup) {
        plan(source, &self.places, setup).unwrap().apply(&self.undo).unwrap();
    }

    pub fn restore(&self, source: Source) {
        plan_undo(source, &self.undo).unwrap().unwrap().apply(&self.undo).unwrap();
    }

    /// Every file and folder.
    pub fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        fn walk(folder: &Path, contents: &mut BTreeMap<PathBuf, Option<String>>) {
            for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
                walk(&path, contents);
                contents.insert(path.clone(), fs::read_to_string(path).ok());
            }
        }
        let mut contents = BTreeMap::new();
        walk(&self.places.home, &mut contents);
        contents
    }
}
