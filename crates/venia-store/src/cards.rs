//! Cards: the questions put to an owner, and what became of them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strum::{Display, EnumString};
use utoipa::ToSchema;
use venia_policy::{Asker, Effect, Place, Reason, Secret};

use crate::sql::{Query, Row, query};
use crate::{ConnectorKind, Id, Line, Millis, Outcome, Ownership, Result, Rule, Store};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CardState {
    Open,
    Allowed,
    Denied,
    Expired,
    /// Its caller cancelled or went away.
    Cancelled,
    /// The call lost its grant, or a new rule refuses it.
    Revoked,
    ToolChanged,
    Restarted,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = CardRecord)]
pub struct Card {
    pub id: Id,
    #[serde(skip)]
    pub ownership: Ownership,
    #[serde(skip)]
    pub request: Id,
    pub agent: String,
    /// The calling program's own name for itself.
    #[schema(required)]
    pub client: Option<String>,
    pub asker: Asker,
    /// Where the reply will be read.
    pub place: Place,
    pub reason: Reason,
    pub state: CardState,
    /// The owner's words with their answer.
    #[schema(required)]
    pub note: Option<String>,
    #[schema(value_type = i64)]
    pub created_at: Millis,
    #[schema(value_type = i64)]
    pub expires_at: Millis,
    /// When it was answered or ended.
    #[schema(required, value_type = Option<i64>)]
    pub answered_at: Option<Millis>,
    pub calls: Vec<CardCall>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CardCall {
    /// Its line in the activity log.
    pub id: Id,
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(skip_deserializing, default = "unread")]
    #[schema(value_type = Object)]
    arguments: Arc<RawValue>,
    /// The exact bytes that would be sent, for readers whose JSON parser rounds numbers.
    #[schema(value_type = String)]
    arguments_text: Arc<str>,
    /// The arguments are the owner's, not the agent's.
    pub edited: bool,
    pub outcome: Outcome,
}

fn unread() -> Arc<RawValue> {
    Box::<RawValue>::default().into()
}

/// What a call is, as the owner was told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Subject {
    pub connector: String,
    pub tool: String,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(required)]
    pub description: Option<String>,
    pub effect: Effect,
    pub secret: Secret,
    pub goes_to: GoesTo,
    /// The arguments that say where the call goes, as dotted paths.
    pub destinations: Vec<String>,
    /// The tool's definition changed, and the owner has not accepted the change.
    pub tool_changed: bool,
    /// An equal call was sent in the last hour, and its outcome is unknown.
    pub may_be_done_already: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GoesTo {
    pub kind: ConnectorKind,
    /// A service's host, or a program's name.
    pub address: String,
}

impl CardCall {
    pub fn new(id: Id, subject: Subject, arguments: &str) -> Result<Self> {
        let raw =
            RawValue::from_string(arguments.into()).map_err(|error| sqlx::Error::Decode(error.into()))?;
        let (arguments, arguments_text) = (raw.into(), arguments.into());
        Ok(Self { id, subject, arguments, arguments_text, edited: false, outcome: Outcome::Waiting })
    }

    pub fn arguments(&self) -> &str {
        &self.arguments_text
    }
}

impl Card {
    /// Changes a row only while the card is open, so that of all who race to end it one wins.
    pub(crate) fn close(&self) -> Query {
        let answered = matches!(self.state, CardState::Allowed | CardState::Denied);
        let answered_by = answered.then_some(self.ownership.owner);
        query(
            "UPDATE cards SET state = $2, reason = $3, note = $4, answered_by = $5, answered_at = $6
             WHERE id = $1 AND state = 'open'",
            &[&self.id, &self.state, &self.reason, &self.note, &answered_by, &self.answered_at],
        )
    }

    fn save_call(&self, call: &CardCall) -> Query {
        query(
            "INSERT INTO card_calls VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (card_id, call_id) DO UPDATE SET subject = $6, arguments = $7, edited = $8",
            &[&self.ownership, &self.id, &call.id, &call.subject, &call.arguments_text, &call.edited],
        )
    }
}

impl Store {
    pub async fn open_card(&self, card: &Card, lines: &[Line]) -> Result<()> {
        let Card {
            ownership, id, request, asker, place, agent, client, reason, created_at, expires_at, ..
        } = card;
        let mut statements = vec![query(
            "INSERT INTO cards
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'open', NULL, NULL, NULL, $11, $12)",
            &[ownership, id, request, asker, place, agent, client, reason, created_at, expires_at],
        )];
        statements.extend(card.calls.iter().map(|call| card.save_call(call)));
        statements.extend(self.save_lines(lines));
        self.run_together(statements).await
    }

    /// Records the owner's answer with all that follows from it. False if the card was no longer open.
    pub async fn answer_card(&self, card: &Card, lines: &[Line], rule: Option<&Rule>) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        if card.close().execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let mut statements = self.save_lines(lines);
        statements.extend(card.calls.iter().filter(|call| call.edited).map(|call| card.save_call(call)));
        statements.extend(rule.map(Rule::insert));
        for statement in statements {
            statement.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    pub async fn card(&self, owner: Id, id: Id) -> Result<Option<Card>> {
        let sql = "SELECT * FROM cards WHERE id = $1 AND owner_id = $2";
        let Some(row) = query(sql, &[&id, &owner]).fetch_optional(&self.pool).await? else { return Ok(None) };
        let calls = "SELECT call_id, subject, arguments, edited, outcome
                     FROM card_calls JOIN calls ON calls.id = call_id WHERE card_calls.card_id = $1 ORDER BY call_id";
        let calls = self
            .rows(calls, &[&id], |row| {
                let call = CardCall::new(
                    row.read("call_id")?,
                    row.read("subject")?,
                    &row.read::<String>("arguments")?,
                )?;
                Ok(CardCall { edited: row.read("edited")?, outcome: row.read("outcome")?, ..call })
            })
            .await?;
        Ok(Some(Card {
            id,
            ownership: row.ownership()?,
            request: row.read("request_id")?,
            agent: row.read("agent")?,
            client: row.read("client")?,
            asker: row.read("asker")?,
            place: row.read("audience")?,
            reason: row.read("reason")?,
            state: row.read("state")?,
            note: row.read("note")?,
            created_at: row.read("created_at")?,
            expires_at: row.read("expires_at")?,
            answered_at: row.read("answered_at")?,
            calls,
        }))
    }
}
