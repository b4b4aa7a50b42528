//! Live events.

use std::sync::Arc;

use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use hyper::HeaderMap;
use serde::Serialize;
use utoipa::ToSchema;
use venia_gate::{CardView, Event};

use super::{Person, State};

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schema(as = Event)]
enum EventView {
    /// Always first: nothing that happens from here on is missed.
    Ready,
    Card {
        #[schema(value_type = CardView)]
        card: Arc<CardView>,
    },
    Changed {
        what: Topic,
    },
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Topic {
    /// Connectors, agents, rules or settings.
    Setup,
    Activity,
}

/// Follow what happens
///
/// A stream that falls behind is closed: connect again, and fetch everything anew.
#[utoipa::path(get, path = "/api/events", responses((status = OK, body = EventView, content_type = "text/event-stream")))]
pub(super) async fn listen(app: State, person: Person, headers: HeaderMap) -> impl IntoResponse {
    let events = stream::unfold(person.events(), |mut events| async move {
        let view = match events.next().await? {
            Event::Card(card) => EventView::Card { card },
            Event::Setup => EventView::Changed { what: Topic::Setup },
            Event::Activity => EventView::Changed { what: Topic::Activity },
        };
        Some((view, events))
    });
    let (stop, mut sign_outs) = (app.stop.clone(), app.doorkeeper.sign_outs.subscribe());
    let end = stop.run_until_cancelled_owned(async move {
        while sign_outs.changed().await.is_ok() && matches!(app.doorkeeper.proof(&headers).await, Ok(Some(_)))
        {
        }
    });
    let events = stream::iter([EventView::Ready]).chain(events).take_until(end);
    Sse::new(events.map(|view| sse::Event::default().json_data(view))).keep_alive(KeepAlive::default())
}
