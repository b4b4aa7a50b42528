//! Where the paths in a call really lead. Policy reads only their text.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use venia_policy::{Condition, Test};
use venia_store::Endpoint;

use crate::case::Matter;
use crate::{Itself, Snapshot};

/// What the disk says of a call's arguments.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    pub(crate) name_venia: bool,
    /// The arguments with the real paths added, if any differs from its text.
    pub(crate) widened_arguments: Option<Arc<Value>>,
    /// The symbolic links on the way, as the call spells them.
    links: Vec<PathBuf>,
}

impl Paths {
    pub(crate) async fn of(matter: &Matter, itself: &Arc<Itself>, snapshot: &Snapshot) -> Self {
        let refused = Self { name_venia: true, ..Self::default() };
        let arguments = matter.arguments.value();
        if itself.is_mentioned_in(arguments) {
            return refused;
        }
        let spelled: BTreeSet<PathBuf> =
            venia_policy::paths(arguments).iter().map(|path| with_home(path)).collect();
        if spelled.is_empty() {
            return Self::default();
        }
        let (bases, itself, arguments) = (bases(matter, snapshot), itself.clone(), matter.arguments.clone());
        let follow = move || Self::follow(&spelled, &bases, &itself, arguments.value());
        tokio::task::spawn_blocking(follow).await.unwrap_or(refused)
    }

    fn follow(spelled: &BTreeSet<PathBuf>, bases: &[PathBuf], itself: &Itself, arguments: &Value) -> Self {
        let bases: Vec<&PathBuf> = bases.iter().filter(|base| base.is_dir()).collect();
        let wholes = spelled.iter().flat_map(|path| match path.is_absolute() {
            true => vec![path.clone()],
            false => bases.iter().map(|base| base.join(path)).collect(),
        });
        let (mut real, mut links) = (BTreeSet::new(), Vec::new());
        for whole in wholes {
            // Some programs drop `..` before following links and some after, so both are tried.
            for reading in BTreeSet::from([without_dots(&whole), whole]) {
                real.insert(with_links_followed(&reading, &mut links));
            }
        }
        let name_venia = real.iter().chain(spelled).any(|path| itself.holds(path));
        let widened_arguments = (!real.is_subset(spelled)).then(|| {
            let mut widened = arguments.clone();
            let texts: Vec<_> = real.iter().map(|path| path.to_string_lossy()).collect();
            widened["real_paths"] = json!([arguments.get("real_paths"), texts]);
            Arc::new(widened)
        });
        Self { name_venia, widened_arguments, links }
    }

    /// Whether a path that reads as inside the condition's folder passes through a link there.
    pub(crate) fn slip_out_of(&self, condition: &Condition) -> bool {
        let holds_link =
            |folder: PathBuf| self.links.iter().any(|link| link.starts_with(&folder) && *link != folder);
        condition.test == Test::Under
            && condition.values.iter().map(|folder| with_home(folder)).any(holds_link)
    }
}

/// A program may take a relative path from where it runs, or from any folder on its command line.
fn bases(matter: &Matter, snapshot: &Snapshot) -> Vec<PathBuf> {
    let Some(Endpoint::Program(program)) = &matter.connector.endpoint else { return Vec::new() };
    let project = matter.connector.instance(matter.project).project.and_then(|id| snapshot.project(id));
    let folder = project.map_or(&program.folder, |project| &project.folder);
    let named = program.args.iter().filter_map(|arg| arg.rsplit('=').next());
    named.map(|arg| folder.join(with_home(arg))).chain([folder.clone()]).collect()
}

/// The path with a leading `~` expanded.
pub fn with_home(path: &str) -> PathBuf {
    let from_home = Path::new(path)
        .strip_prefix("~")
        .ok()
        .and_then(|rest| Some(std::env::home_dir()?.join(rest).components().collect()));
    from_home.unwrap_or_else(|| path.into())
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        step(&mut plain, component);
        plain
    })
}

fn step(path: &mut PathBuf, component: Component<'_>) {
    match component {
        Component::ParentDir => drop(path.pop()),
        Component::CurDir => {}
        other => path.push(other),
    }
}

/// The path need not exist: the part that does is resolved, and the rest is appended.
fn with_links_followed(path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    let (mut spelled, mut real, mut exists) = (PathBuf::new(), PathBuf::new(), true);
    for component in path.components() {
        step(&mut spelled, component);
        step(&mut real, component);
        let found = exists.then(|| real.symlink_metadata().ok()).flatten();
        exists = found.is_some();
        if found.is_some_and(|found| found.is_symlink()) {
            links.push(spelled.clone());
            // Writing through a link that leads nowhere yet creates its target.
            let target =
                || real.read_link().map(|target| without_dots(&real.with_file_name("").join(target)));
            real = real.canonicalize().or_else(|_| target()).unwrap_or(real);
        }
    }
    real
}
