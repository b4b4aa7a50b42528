//! Carries out a permit, over as many rounds as the stateless revision needs.

use std::sync::Arc;
use std::time::Duration;

use venia_gate::{Backchannel, Permit};
use venia_mcp::http::mirror;
use venia_mcp::{Json, LookupKind, Object, Reply};

use crate::FaultKind;
use crate::fault::Undelivered;
use crate::link::{Errand, Link};

const MOST_ROUNDS: usize = 100;
const MOST_SUBSCRIPTIONS: usize = 10_000;

/// Before coming back to a server that asked nothing and only wants more time.
const PAUSE: Duration = Duration::from_millis(250);

pub(crate) async fn carry_out(
    link: &Arc<Link>,
    permit: Permit,
    back: &Backchannel,
) -> Result<Reply, Undelivered> {
    let method = permit.method();
    let marks = if link.is_stateless() {
        mirror::marks(&permit.definition()).unwrap_or_default()
    } else {
        Vec::new()
    };
    let (params, errand) = (permit.into_params(), Errand { back, marks: &marks });
    if method == LookupKind::Subscription.method() {
        Box::pin(subscribe(link, params, errand)).await
    } else if link.is_stateless() {
        Box::pin(in_rounds(link, method, params, errand)).await
    } else {
        link.request(method, params, Some(errand)).await
    }
}

async fn in_rounds(
    link: &Arc<Link>,
    method: &str,
    mut params: Object,
    errand: Errand<'_>,
) -> Result<Reply, Undelivered> {
    let mut reply = link.request(method, params.clone(), Some(errand)).await?;
    for _ in 0..MOST_ROUNDS {
        let Some(mut unfinished) = reply.as_ref().ok().and_then(input_required) else {
            return Ok(if errand.back.client().is_stateless { reply } else { reply.map(for_older_client) });
        };
        params.take("inputResponses");
        params.take("requestState");
        if let Some(state) = unfinished.take("requestState") {
            params.set("requestState", state);
        }
        match unfinished.object("inputRequests") {
            asked if asked.is_empty() => tokio::time::sleep(PAUSE).await,
            asked => match answers_to(&asked, link, errand.back).await {
                Ok(answers) => params.set("inputResponses", answers.to_json()),
                Err(error) => return Ok(Err(error)),
            },
        }
        // An earlier round may have done part of the work, so the call must not start over.
        let next = link.request(method, params.clone(), Some(errand)).await;
        reply = next.map_err(|undelivered| Undelivered::Unanswered(undelivered.into()))?;
    }
    Err(Undelivered::Unanswered(
        FaultKind::Protocol.because(format!("it went on asking past {MOST_ROUNDS} rounds")),
    ))
}

/// Before the stateless revision, structured content had to be an object. The text says the same.
fn for_older_client(result: Json) -> Json {
    let Ok(mut members) = result.to_object() else { return result };
    match members.take("structuredContent") {
        Some(content) if !content.is_object() => members.to_json(),
        _ => result,
    }
}

fn input_required(result: &Json) -> Option<Object> {
    // The search spares most results a second parse.
    let result = result.as_str().contains("input_required").then(|| result.to_object().ok())??;
    (result.read::<String>("resultType")? == "input_required").then_some(result)
}

async fn answers_to(asked: &Object, link: &Link, back: &Backchannel) -> Result<Object, Json> {
    let (mut for_the_client, mut ours) = (Object::default(), Vec::new());
    for (key, question) in asked.iter() {
        let method = question.to_object().ok().and_then(|question| question.read::<String>("method"));
        match link.roots().filter(|_| method.as_deref() == Some("roots/list")) {
            Some(roots) => ours.push((key, roots)),
            None => for_the_client.push(key, question.clone()),
        }
    }
    let mut answers =
        if for_the_client.is_empty() { Object::default() } else { back.ask(for_the_client).await? };
    for (key, roots) in ours {
        answers.take(key);
        answers.push(key, roots);
    }
    Ok(answers)
}

/// One subscription serves every client, so none is ever taken back while the connector runs.
async fn subscribe(link: &Arc<Link>, params: Object, errand: Errand<'_>) -> Result<Reply, Undelivered> {
    let uri: String = params.read("uri").unwrap_or_default();
    if link.seat.subscriptions.borrow().len() >= MOST_SUBSCRIPTIONS {
        return Err(Undelivered::NotSent(
            FaultKind::Protocol.because("too many of its resources are followed"),
        ));
    }
    let reply = match link.is_stateless() {
        true => Ok(Json::EMPTY_OBJECT),
        false => link.request(LookupKind::Subscription.method(), params, Some(errand)).await?,
    };
    let acknowledged = link.listening.notified();
    if reply.is_ok() && link.seat.subscriptions.send_if_modified(|all| all.insert(uri)) && link.is_stateless()
    {
        let _ = tokio::time::timeout(Duration::from_secs(2), acknowledged).await;
    }
    Ok(reply)
}
