//! Opening a database and bringing it up to date.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Executor, SqlSafeStr};

use crate::Ownership;
use crate::sql::{Param, Query, query};

/// Released migrations are never edited: their checksums are stored.
const MIGRATIONS: [(&str, &str); 1] = [("gateway", include_str!("../migrations/0001_gateway.sql"))];

/// A decision counts as made only once it would survive a power cut.
const SQLITE_SETUP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

/// An arbitrary number that names Venia's advisory lock in PostgreSQL.
const SERVER_LOCK: i64 = 0x76_65_6e_69_61;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Database(#[from] sqlx::Error),
    #[error("the database could not be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("the database was written by a newer Venia: upgrade this one")]
    TooNew,
    #[error("another Venia server is using this database")]
    InUse,
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::TooNew,
            other => Self::Migration(other),
        }
    }
}

pub enum Database {
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    pub(crate) dialect: Dialect,
    pub(crate) host: Ownership,
    /// Holds PostgreSQL's lock: a second server would not hear of this one's revocations.
    _exclusive: Option<Arc<tokio::sync::Mutex<AnyConnection>>>,
}

impl Store {
    /// Opens the database, creating or migrating it as needed.
    pub async fn open(database: &Database) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new().acquire_timeout(Duration::from_secs(10));
        let (dialect, pool, exclusive) = match database {
            Database::Sqlite(path) => {
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                let options = options
                    .max_connections(3)
                    .test_before_acquire(false)
                    .after_connect(|db, _| Box::pin(async { db.execute(SQLITE_SETUP).await.map(drop) }));
                (Dialect::Sqlite, options.connect(&format!("sqlite:{path}?mode=rwc")).await?, None)
            }
            Database::Postgres(url) => {
                let pool = options.connect(url).await?;
                let exclusive = Arc::new(lock_postgres(&pool).await?.into());
                (Dialect::Postgres, pool, Some(exclusive))
            }
        };
        migrator(dialect).run(&pool).await?;
        let host = crate::people::host(&pool).await?;
        Ok(Self { pool, dialect, host, _exclusive: exclusive })
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Runs one statement, and returns how many rows it changed.
    pub(crate) async fn run(&self, sql: &'static str, params: &[&dyn Param]) -> Result<u64> {
        Ok(query(sql, params).execute(&self.pool).await?.rows_affected())
    }

    /// Runs all the statements or none.
    pub(crate) async fn run_together(&self, statements: Vec<Query>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for statement in statements {
            statement.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn rows<T>(
        &self,
        sql: &'static str,
        params: &[&dyn Param],
        read: impl Fn(&AnyRow) -> Result<T>,
    ) -> Result<Vec<T>> {
        query(sql, params).fetch_all(&self.pool).await?.iter().map(read).collect()
    }
}

fn migrator(dialect: Dialect) -> Migrator {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
        let sql = match dialect {
            // Only a key spelled INTEGER spares SQLite a second index.
            Dialect::Sqlite => sql.replace("BIGINT", "INTEGER").replace("BYTEA", "BLOB"),
            Dialect::Postgres => sql.to_owned(),
        };
        Migration::new(version, name.into(), MigrationType::Simple, AssertSqlSafe(sql).into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

async fn lock_postgres(pool: &AnyPool) -> Result<AnyConnection> {
    let mut connection = pool.acquire().await?.detach();
    // A server that was just killed may take a moment to be noticed.
    connection.execute("SET lock_timeout = '3s'").await?;
    match query("SELECT 1 FROM pg_advisory_lock($1)", &[&SERVER_LOCK]).execute(&mut connection).await {
        Ok(_) => Ok(connection),
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("55P03") => Err(Error::InUse),
        Err(error) => Err(error.into()),
    }
}
