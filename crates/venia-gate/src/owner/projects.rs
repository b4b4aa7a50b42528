//! Projects.

use std::path::Path;

use venia_store::{Id, Project};

use super::{Error, Owner, Result, new_name};
use crate::Snapshot;

impl Owner {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        let snapshot = self.core.registry.snapshot().await?;
        Ok(snapshot.projects.iter().filter(|project| self.owns(project.ownership)).cloned().collect())
    }

    pub async fn add_project(&self, name: &str, folder: &Path) -> Result<Project> {
        let real = folder.canonicalize().ok().filter(|real| folder.is_absolute() && real.is_dir());
        let missing = || Error::BadFolder(format!("{} is not the whole path of a folder", folder.display()));
        let folder = real.ok_or_else(missing)?;
        let change = self.core.registry.change().await?;
        if let Some(other) = change.projects.iter().find(|project| project.folder == folder) {
            return Err(Error::BadFolder(format!("it is already the folder of {}", other.name)));
        }
        let name = new_name(name, change.projects.iter().map(|project| &*project.name))?;
        let project = Project { ownership: self.me, id: Id::random(), name, folder };
        change.apply(self.core.registry.store.add_project(&project)).await?;
        Ok(project)
    }

    pub async fn remove_project(&self, name: &str) -> Result<()> {
        let change = self.core.registry.change().await?;
        let project = self.project_in(&change, name)?.id;
        Ok(change.apply(self.core.registry.store.remove_project(project)).await?)
    }

    pub(super) fn project_in<'a>(&self, snapshot: &'a Snapshot, name: &str) -> Result<&'a Project> {
        let found =
            snapshot.projects.iter().find(|project| self.owns(project.ownership) && project.name == name);
        found.ok_or_else(|| Error::not_found("project", name))
    }
}
