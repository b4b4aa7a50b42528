//! Projects: folders whose clients use their own set of connectors.

use std::path::PathBuf;

use crate::sql::Row;
use crate::{Id, Ownership, Result, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub ownership: Ownership,
    pub id: Id,
    pub name: String,
    pub folder: PathBuf,
}

impl Store {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.rows(
            "SELECT * FROM projects WHERE workspace_id = $1 ORDER BY name",
            &[&self.host.workspace],
            |row| {
                let folder = row.read::<String>("folder")?.into();
                Ok(Project {
                    ownership: row.ownership()?,
                    id: row.read("id")?,
                    name: row.read("name")?,
                    folder,
                })
            },
        )
        .await
    }

    pub async fn add_project(&self, project: &Project) -> Result<()> {
        let Project { ownership, id, name, folder } = project;
        let sql = "INSERT INTO projects VALUES ($1, $2, $3, $4, $5, $6)";
        self.run(sql, &[ownership, id, name, &folder.display().to_string()]).await.map(drop)
    }

    pub async fn remove_project(&self, project: Id) -> Result<()> {
        self.run("DELETE FROM projects WHERE id = $1", &[&project]).await.map(drop)
    }
}
