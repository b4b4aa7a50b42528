//! `venia project`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use hyper::Method;
use serde_json::json;
use venia_server::api::ProjectView;

use crate::client::{Client, escaped};
use crate::terminal::{Output, table};

#[derive(Subcommand)]
pub enum Action {
    /// Add a project. Clients working in its folder get only its connectors
    Add { name: String, folder: PathBuf },
    /// List the projects
    List,
    /// Remove a project. Its folder and its connectors stay
    Remove { name: String },
}

pub async fn run(action: Action, client: &Client, output: Output) -> Result<()> {
    match action {
        Action::Add { name, folder } => {
            let new = json!({"name": name, "folder": std::path::absolute(folder)?});
            output.show(&client.change(Method::POST, "/api/projects", &new).await?, |project: ProjectView| {
                format!("Added {0}, with no connectors. Give it some with `venia connector set NAME --projects {0}`.", project.name)
            })
        }
        Action::List => output.show(&client.get("/api/projects").await?, |projects: Vec<ProjectView>| {
            let rows = projects
                .into_iter()
                .map(|project| [project.name, project.folder, project.connectors.join(", ")]);
            table(["PROJECT", "FOLDER", "CONNECTORS"], rows, "No projects.")
        }),
        Action::Remove { name } => {
            client.delete(&format!("/api/projects/{}", escaped(&name))).await?;
            output.say(&json!({"removed": name}), &format!("Removed the project {name}."))
        }
    }
}
