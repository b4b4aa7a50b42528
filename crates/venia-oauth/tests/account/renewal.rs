use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::{Value, json};
use venia_oauth::{Account, Error};

use crate::fake::{Fake, sign_in};

async fn with_expired_token() -> (Fake, Account) {
    let fake = Fake::start().await;
    fake.world().lifetime = Some(1e-6);
    let account = fake.signed_in().await;
    (fake, account)
}

async fn token(account: &Account) -> Option<String> {
    account.access_token().await.expect("no failure").as_deref().map(Into::into)
}

#[tokio::test]
async fn one_refresh_serves_every_caller() {
    let (fake, account) = with_expired_token().await;
    assert_eq!(join_all((0..5).map(|_| token(&account))).await, vec![Some("access-2".into()); 5]);
    let denials = join_all((0..5).map(|_| account.after_denial(Some("access-2"), 401, &[]))).await;
    assert_eq!(denials, vec![Ok(()); 5]);
    assert_eq!(token(&account).await.unwrap(), "access-3");
    assert_eq!(fake.requests_to("/token").len(), 3);
}

#[tokio::test]
async fn a_rotated_token_is_saved_even_if_the_caller_leaves() {
    let (fake, account) = with_expired_token().await;
    assert!(account.access_token().now_or_never().is_none());
    let saved = async {
        while !json!(fake.world().saved).to_string().contains("refresh-2") {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(10), saved).await.unwrap();
    assert_eq!(token(&fake.account(None)).await.unwrap(), "access-2");
}

#[tokio::test]
async fn a_token_that_cannot_be_saved_is_neither_used_nor_lost() {
    let (fake, account) = with_expired_token().await;
    fake.world().disk_is_full = true;
    for _ in 0..2 {
        assert!(matches!(account.access_token().await, Err(Error::Storage(_))));
    }
    fake.world().disk_is_full = false;
    assert_eq!(token(&account).await.unwrap(), "access-2");
    assert_eq!(token(&fake.account(None)).await.unwrap(), "access-2");
}

#[tokio::test]
async fn a_passing_failure_is_shared_and_signs_nobody_out() {
    for failure in
        [(503, Value::Null), (403, Value::Null), (400, json!({ "error": "temporarily_unavailable" }))]
    {
        let (fake, account) = with_expired_token().await;
        fake.world().answers.insert("/token", failure);
        let outcomes = join_all((0..5).map(|_| account.access_token())).await;
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Unavailable(_)))));
        assert_eq!(fake.requests_to("/token").len(), 2);
        assert!(account.status().await.signed_in);
        fake.world().answers.clear();
        assert_eq!(token(&account).await.unwrap(), "access-2");
    }
}

#[tokio::test]
async fn a_withdrawn_grant_needs_a_sign_in_but_no_new_registration() {
    let (fake, account) = with_expired_token().await;
    fake.world().issued += 1;
    assert_eq!(token(&account).await, None);
    assert_eq!(account.after_denial(None, 401, &[]).await, Err(Error::SignInNeeded));
    sign_in(&account).await;
    assert_eq!(fake.requests_to("/register").len(), 1);
}

#[tokio::test]
async fn a_service_that_refuses_every_token_causes_no_loop() {
    let fake = Fake::start().await;
    let account = fake.signed_in().await;
    let mut outcome = Ok(());
    for _ in 0..10 {
        outcome = account.after_denial(token(&account).await.as_deref(), 401, &[]).await;
    }
    assert!(matches!(outcome, Err(Error::Denied(_))));
    assert_eq!(fake.world().issued, 4);
}

#[tokio::test]
async fn a_service_that_changed_its_provider_needs_a_sign_in() {
    let fake = Fake::start().await;
    let account = fake.signed_in().await;
    let origin = fake.world().origin.clone();
    let moved = json!({ "resource": origin, "authorization_servers": [format!("{origin}/other")] });
    fake.world().answers.insert("/.well-known/oauth-protected-resource/mcp", (200, moved));
    assert_eq!(account.after_denial(Some("access-1"), 401, &[]).await, Err(Error::SignInNeeded));
}

#[tokio::test]
async fn a_further_scope_is_asked_for_once() {
    let fake = Fake::start().await;
    let account = fake.signed_in().await;
    let challenge = [r#"Bearer error="insufficient_scope", scope="write""#.into()];
    assert_eq!(account.after_denial(Some("access-1"), 403, &challenge).await, Err(Error::MoreAccessNeeded));
    assert!(account.status().await.wants_more);
    assert_eq!(sign_in(&account).await, "read write");
    assert_eq!(account.after_denial(Some("access-1"), 403, &challenge).await, Ok(()));
    for account in [account, fake.account(None)] {
        assert!(matches!(
            account.after_denial(Some("access-2"), 403, &challenge).await,
            Err(Error::Denied(_))
        ));
        assert!(!account.status().await.wants_more);
    }
}
