//! The activity log: one line for every call, which is also the call's durable state.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use strum::{Display, EnumString};
use utoipa::{IntoParams, ToSchema};
use venia_policy::{Asker, Effect, Place, Reason, Verdict};

use crate::database::Dialect;
use crate::sql::{Query, Row, query};
use crate::{Card, CardState, Id, Millis, Ownership, Result, Store, now};

const LONGEST_PAGE: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// Its card is open.
    Waiting,
    /// The owner allowed it, and it has not been sent yet.
    Allowed,
    Running,
    Done,
    /// The connector answered with an error.
    Failed,
    NotRun,
    Cancelled,
    /// It was sent, and no answer came: it may or may not have happened.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub id: Id,
    pub entry: Entry,
    /// Of the result, in bytes.
    pub size: Option<usize>,
}

/// All of a line that the next call is likely to repeat.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub ownership: Ownership,
    pub request: Id,
    pub asker: Asker,
    pub audience: Place,
    pub agent: Arc<str>,
    pub connector: Arc<str>,
    pub tool: Arc<str>,
    pub effect: Effect,
    pub verdict: Verdict,
    pub reason: Reason,
    pub card: Option<Id>,
    pub outcome: Outcome,
    /// A digest by which a repeat of the call is recognised. Once written, it stays.
    pub likeness: Option<i64>,
}

/// A line as its owner reads it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Line)]
pub struct Logged {
    pub id: Id,
    #[schema(value_type = i64)]
    pub at: Millis,
    pub agent: String,
    pub connector: String,
    pub tool: String,
    pub effect: Effect,
    pub asker: Asker,
    pub verdict: Verdict,
    pub reason: Reason,
    #[schema(required)]
    pub card: Option<Id>,
    #[schema(required)]
    pub card_state: Option<CardState>,
    #[schema(required)]
    pub answered_by: Option<Asker>,
    pub outcome: Outcome,
    #[schema(required)]
    pub size: Option<i64>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LineFilter {
    /// Only lines older than this one.
    pub before: Option<Id>,
    pub agent: Option<String>,
    pub connector: Option<String>,
    /// 100 by default, 1000 at most.
    pub limit: Option<u32>,
}

macro_rules! save_lines_from {
    ($members:literal) => {
        concat!(
            "INSERT INTO calls
             SELECT $1, $2, $3, CAST(key AS BIGINT), $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15,
                    CAST(value AS BIGINT)
             FROM ",
            $members,
            " WHERE true ON CONFLICT (id) DO UPDATE
             SET effect = $10, reason = $12, outcome = $14, likeness = COALESCE($15, calls.likeness),
                 size = excluded.size"
        )
    };
}

impl Store {
    /// Adds or updates lines, and closes cards that ended with no answer.
    pub async fn record(&self, lines: &[Line], ended: &[Card]) -> Result<()> {
        let mut statements = self.save_lines(lines);
        statements.extend(ended.iter().map(Card::close));
        self.run_together(statements).await
    }

    /// Lines that differ only in id and size share a statement, which makes a busy log cheap.
    pub(crate) fn save_lines(&self, lines: &[Line]) -> Vec<Query> {
        let sql = match self.dialect {
            Dialect::Sqlite => save_lines_from!("json_each($16)"),
            Dialect::Postgres => save_lines_from!("json_each_text(CAST($16 AS json))"),
        };
        let mut alike: HashMap<&Entry, BTreeMap<i64, Option<usize>>> = HashMap::new();
        for line in lines {
            alike.entry(&line.entry).or_default().insert(line.id.0, line.size);
        }
        let statement = |(entry, sizes): (&Entry, _)| {
            let Entry { ownership, request, asker, audience, agent, connector, tool, .. } = entry;
            let Entry { effect, verdict, reason, card, outcome, likeness, .. } = entry;
            let sizes = serde_json::to_string(&sizes).expect("numbers serialise");
            query(
                sql,
                &[
                    ownership, request, asker, audience, agent, connector, tool, effect, verdict, reason,
                    card, outcome, likeness, &sizes,
                ],
            )
        };
        alike.into_iter().map(statement).collect()
    }

    /// Newest first.
    pub async fn activity(&self, owner: Id, filter: &LineFilter) -> Result<Vec<Logged>> {
        let sql = "SELECT calls.*, cards.state AS card_state, cards.answered_by
                   FROM calls LEFT JOIN cards ON cards.id = calls.card_id
                   WHERE calls.owner_id = $1 AND calls.id < $2
                     AND ($3 IS NULL OR calls.agent = $3) AND ($4 IS NULL OR calls.connector = $4)
                   ORDER BY calls.id DESC LIMIT $5";
        let before = filter.before.unwrap_or(Id(i64::MAX));
        let limit = filter.limit.unwrap_or(100).min(LONGEST_PAGE);
        self.rows(sql, &[&owner, &before, &filter.agent, &filter.connector, &limit], |row| {
            let id: Id = row.read("id")?;
            Ok(Logged {
                id,
                at: id.time(),
                agent: row.read("agent")?,
                connector: row.read("connector")?,
                tool: row.read("tool")?,
                effect: row.read("effect")?,
                asker: row.read("asker")?,
                verdict: row.read("verdict")?,
                reason: row.read("reason")?,
                card: row.read("card_id")?,
                card_state: row.read("card_state")?,
                answered_by: row.read::<Option<Id>>("answered_by")?.map(|_| Asker::Owner),
                outcome: row.read("outcome")?,
                size: row.read("size")?,
            })
        })
        .await
    }

    /// The likeness and time of each change since `since` that was sent and never answered.
    pub async fn unanswered_since(&self, since: Millis) -> Result<Vec<(i64, Millis)>> {
        let sql = "SELECT id, likeness FROM calls
                   WHERE id > $1 AND likeness IS NOT NULL AND (outcome = 'unknown' OR outcome = 'cancelled')";
        let read = |row: &AnyRow| Ok((row.read("likeness")?, row.read::<Id>("id")?.time()));
        self.rows(sql, &[&Id::first_at(since)], read).await
    }

    /// Settles what the last run of this server left unfinished. Its callers are gone, so nothing resumes.
    pub async fn recover(&self) -> Result<()> {
        let machine = &self.host.machine;
        self.run_together(vec![
            query(
                "UPDATE cards SET state = 'restarted', answered_at = $2 WHERE machine_id = $1 AND state = 'open'",
                &[machine, &now()],
            ),
            query(
                "UPDATE calls SET outcome = CASE outcome WHEN 'running' THEN 'unknown' ELSE 'not_run' END
                 WHERE machine_id = $1 AND (outcome = 'waiting' OR outcome = 'allowed' OR outcome = 'running')",
                &[machine],
            ),
            query("DELETE FROM rules WHERE machine_id = $1 AND request_id IS NOT NULL", &[machine]),
        ])
        .await
    }
}
