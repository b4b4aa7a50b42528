//! Where each program keeps its files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Source;

const VSCODE_EDITIONS: [&str; 2] = ["Code", "Code - Insiders"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Places {
    pub home: PathBuf,
    /// The project that the person stands in.
    pub folder: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`, if set.
    pub claude_config_dir: Option<PathBuf>,
    pub codex_home: PathBuf,
    pub xdg_config_home: PathBuf,
    /// Where desktop programs keep their settings on this platform.
    pub app_data: PathBuf,
}

/// A file that may list servers.
pub(crate) struct Location {
    pub file: PathBuf,
    pub project: Option<PathBuf>,
}

impl Places {
    /// Every program's default places, whatever the environment says.
    pub fn new(home: PathBuf, folder: Option<PathBuf>) -> Self {
        let app_data = home.join(match env::consts::OS {
            "macos" => "Library/Application Support",
            "windows" => r"AppData\Roaming",
            _ => ".config",
        });
        let (codex_home, xdg_config_home) = (home.join(".codex"), home.join(".config"));
        Self { home, folder, claude_config_dir: None, codex_home, xdg_config_home, app_data }
    }

    pub fn from_env(folder: Option<PathBuf>) -> Self {
        let named = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let usual = Self::new(env::home_dir().unwrap_or_default(), folder);
        let app_data = match env::consts::OS {
            "macos" => None,
            "windows" => named("APPDATA"),
            _ => named("XDG_CONFIG_HOME"),
        };
        Self {
            claude_config_dir: named("CLAUDE_CONFIG_DIR"),
            codex_home: named("CODEX_HOME").unwrap_or(usual.codex_home),
            xdg_config_home: named("XDG_CONFIG_HOME").unwrap_or(usual.xdg_config_home),
            app_data: app_data.unwrap_or(usual.app_data),
            ..usual
        }
    }

    /// The file that holds a program's user-wide servers.
    pub fn user_file(&self, source: Source) -> PathBuf {
        let folder = self.own_folder(source);
        match source {
            Source::ClaudeCode => self.claude_config_dir.as_ref().unwrap_or(&self.home).join(".claude.json"),
            Source::Codex => folder.join("config.toml"),
            Source::ClaudeDesktop => folder.join("claude_desktop_config.json"),
            Source::Cursor | Source::VsCode => folder.join("mcp.json"),
            Source::Gemini => folder.join("settings.json"),
            Source::Windsurf => folder.join("mcp_config.json"),
        }
    }

    pub(crate) fn own_folder(&self, source: Source) -> PathBuf {
        match source {
            Source::ClaudeCode => self.claude_config_dir.clone().unwrap_or_else(|| self.home.join(".claude")),
            Source::Codex => self.codex_home.clone(),
            Source::ClaudeDesktop => self.app_data.join("Claude"),
            Source::Cursor => self.home.join(".cursor"),
            Source::VsCode => {
                let [stable, insiders] = self.vscode_folders();
                if !stable.exists() && insiders.exists() { insiders } else { stable }
            }
            Source::Gemini => self.home.join(".gemini"),
            Source::Windsurf => self.home.join(".codeium").join("windsurf"),
        }
    }

    pub(crate) fn claude_settings(&self) -> PathBuf {
        self.own_folder(Source::ClaudeCode).join("settings.json")
    }

    fn vscode_folders(&self) -> [PathBuf; 2] {
        VSCODE_EDITIONS.map(|edition| self.app_data.join(edition).join("User"))
    }

    /// The files that must name a server for it to be user-wide: each VS Code profile has a list of its own.
    pub(crate) fn user_files(&self, source: Source) -> Vec<PathBuf> {
        let mut files = vec![self.user_file(source)];
        if source == Source::VsCode {
            for edition in self.vscode_folders() {
                let folders = subfolders(&edition.join("profiles")).into_iter().chain([edition]);
                files.extend(folders.map(|folder| folder.join("mcp.json")).filter(|file| file.exists()));
            }
        }
        files
    }

    /// Every file in which a program may list servers, the user-wide ones first.
    pub(crate) fn locations(&self, source: Source) -> Vec<Location> {
        let mut user_wide = self.user_files(source);
        match source {
            Source::VsCode => {
                user_wide.extend(self.vscode_folders().map(|folder| folder.join("settings.json")));
                user_wide.push(self.home.join(".copilot").join("mcp-config.json"));
            }
            Source::Windsurf => user_wide.push(self.xdg_config_home.join("devin").join("mcp_config.json")),
            _ => {}
        }
        let in_project = match source {
            Source::ClaudeCode => Some(".mcp.json"),
            Source::Codex => Some(".codex/config.toml"),
            Source::Cursor => Some(".cursor/mcp.json"),
            Source::VsCode => Some(".vscode/mcp.json"),
            Source::Gemini => Some(".gemini/settings.json"),
            Source::ClaudeDesktop | Source::Windsurf => None,
        };
        let project = self.folder.as_ref().zip(in_project);
        let project =
            project.map(|(folder, file)| Location { file: folder.join(file), project: Some(folder.clone()) });
        user_wide.into_iter().map(|file| Location { file, project: None }).chain(project).collect()
    }
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    found.sort();
    found
}
