//! The workspace, its people and how they sign in.

use serde::{Deserialize, Serialize};
use sqlx::AnyPool;
use utoipa::ToSchema;

use crate::sql::{Row, query};
use crate::{Digest, Id, Millis, Result, Store, now};

/// Whose a row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ownership {
    pub workspace: Id,
    pub owner: Id,
    pub machine: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// How long a card waits for its answer.
    pub card_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { card_seconds: 300 }
    }
}

/// The person who runs this server, created with their workspace on first start.
pub(crate) async fn host(pool: &AnyPool) -> Result<Ownership> {
    let first = "SELECT workspace_id, owner_id, id AS machine_id FROM machines ORDER BY created_at LIMIT 1";
    if let Some(row) = query(first, &[]).fetch_optional(pool).await? {
        return row.ownership();
    }
    let host = Ownership { workspace: Id::random(), owner: Id::random(), machine: Id::random() };
    let (now, card_seconds) = (now(), Settings::default().card_seconds);
    let mut transaction = pool.begin().await?;
    for statement in [
        query("INSERT INTO workspaces VALUES ($1, $2, $3)", &[&host.workspace, &card_seconds, &now]),
        query("INSERT INTO people VALUES ($1, $2, NULL, $3)", &[&host.owner, &host.workspace, &now]),
        query("INSERT INTO machines VALUES ($3, $1, $2, $4)", &[&host, &now]),
    ] {
        statement.execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    Ok(host)
}

impl Store {
    /// The person who runs this server, on this machine.
    pub fn host(&self) -> Ownership {
        self.host
    }

    pub async fn settings(&self) -> Result<Settings> {
        let sql = "SELECT card_seconds FROM workspaces WHERE id = $1";
        let row = query(sql, &[&self.host.workspace]).fetch_one(&self.pool).await?;
        Ok(Settings { card_seconds: row.read("card_seconds")? })
    }

    pub async fn save_settings(&self, settings: Settings) -> Result<()> {
        let sql = "UPDATE workspaces SET card_seconds = $2 WHERE id = $1";
        self.run(sql, &[&self.host.workspace, &settings.card_seconds]).await.map(drop)
    }

    pub async fn passphrase_hash(&self, person: Id) -> Result<Option<String>> {
        let sql = "SELECT passphrase_hash FROM people WHERE id = $1";
        query(sql, &[&person]).fetch_one(&self.pool).await?.read("passphrase_hash")
    }

    /// Sets the passphrase, and ends every sign-in but `keep`.
    pub async fn set_passphrase_hash(&self, person: Id, hash: &str, keep: &Digest) -> Result<()> {
        self.run_together(vec![
            query("UPDATE people SET passphrase_hash = $2 WHERE id = $1", &[&person, &hash]),
            query("DELETE FROM sign_ins WHERE owner_id = $1 AND digest <> $2", &[&person, keep]),
        ])
        .await
    }

    pub async fn add_sign_in(&self, person: Ownership, secret: &Digest, expires_at: Millis) -> Result<()> {
        self.run_together(vec![
            query("DELETE FROM sign_ins WHERE expires_at <= $1", &[&now()]),
            query("INSERT INTO sign_ins VALUES ($1, $2, $3, $4, $5)", &[&person, secret, &expires_at]),
        ])
        .await
    }

    pub async fn signed_in(&self, secret: &Digest) -> Result<Option<Ownership>> {
        let sql = "SELECT * FROM sign_ins WHERE digest = $1 AND expires_at > $2";
        Ok(self.rows(sql, &[secret, &now()], Row::ownership).await?.pop())
    }

    pub async fn end_sign_in(&self, secret: &Digest) -> Result<()> {
        self.run("DELETE FROM sign_ins WHERE digest = $1", &[secret]).await.map(drop)
    }
}
