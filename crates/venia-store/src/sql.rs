//! Venia's values as the three column types that both databases share: integers, text and bytes.

use std::sync::Arc;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::error::BoxDynError;
use sqlx::{Any, Row as _, SqlSafeStr};
use venia_policy::{Asker, Effect, Place, Reason, RuleKind, Verdict};

use crate::{Asks, CardState, Digest, Id, Outcome, Ownership, Result};

pub(crate) type Query = sqlx::query::Query<'static, Any, AnyArguments>;

/// A statement with `$1`, `$2`… bound to `params`.
pub(crate) fn query(sql: impl SqlSafeStr, params: &[&dyn Param]) -> Query {
    params.iter().fold(sqlx::query(sql), |query, param| param.bind_to(query))
}

pub(crate) trait Param: Sync {
    fn bind_to(&self, query: Query) -> Query;
}

/// A value that fills one column.
pub(crate) trait Column: Sized + Sync {
    type Stored: for<'a> sqlx::Encode<'a, Any> + for<'a> sqlx::Decode<'a, Any> + sqlx::Type<Any> + 'static;

    fn to_stored(&self) -> Self::Stored;
    fn from_stored(stored: Self::Stored) -> Result<Self, BoxDynError>;
}

impl<T: Column> Param for T {
    fn bind_to(&self, query: Query) -> Query {
        query.bind(self.to_stored())
    }
}

impl Param for &str {
    fn bind_to(&self, query: Query) -> Query {
        query.bind(storable(self))
    }
}

/// Fills three placeholders: workspace, owner and machine.
impl Param for Ownership {
    fn bind_to(&self, query: Query) -> Query {
        query.bind(self.workspace.0).bind(self.owner.0).bind(self.machine.0)
    }
}

pub(crate) trait Row {
    fn read<T: Column>(&self, column: &str) -> Result<T>;

    fn ownership(&self) -> Result<Ownership> {
        Ok(Ownership {
            workspace: self.read("workspace_id")?,
            owner: self.read("owner_id")?,
            machine: self.read("machine_id")?,
        })
    }
}

impl Row for AnyRow {
    fn read<T: Column>(&self, column: &str) -> Result<T> {
        let unreadable = |source| sqlx::Error::ColumnDecode { index: column.into(), source };
        Ok(T::from_stored(self.try_get(column)?).map_err(unreadable)?)
    }
}

/// PostgreSQL refuses the NUL character in text.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{FFFD}")
}

macro_rules! column {
    ($($type:ty),+ as $stored:ty: |$value:ident| $to:expr, |$read:ident| $from:expr) => {$(
        impl Column for $type {
            type Stored = $stored;

            fn to_stored(&self) -> $stored {
                let $value = self;
                $to
            }

            fn from_stored($read: $stored) -> Result<Self, BoxDynError> {
                Ok($from)
            }
        }
    )+};
}

column!(i64 as i64: |number| *number, |number| number);
column!(u32 as i64: |number| i64::from(*number), |number| number.try_into()?);
column!(bool as i64: |flag| i64::from(*flag), |number| number != 0);
column!(Id as i64: |id| id.0, |number| Id(number));
column!(String as String: |text| storable(text), |text| text);
column!(Arc<str> as String: |text| storable(text), |text| text.into());
column!(Vec<u8> as Vec<u8>: |bytes| bytes.clone(), |bytes| bytes);
column!(Digest as Vec<u8>: |bytes| bytes.to_vec(), |bytes| bytes[..].try_into()?);
column!(Asker, Asks, CardState, Effect, Outcome, Place, Reason, RuleKind, Verdict as String:
    |word| word.to_string(), |word| word.parse()?);
column!(Vec<venia_policy::Condition>, crate::Subject as String:
    |value| serde_json::json!(value).to_string(), |json| serde_json::from_str(&json)?);

impl<T: Column> Column for Option<T> {
    type Stored = Option<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Stored) -> Result<Self, BoxDynError> {
        stored.map(T::from_stored).transpose()
    }
}
