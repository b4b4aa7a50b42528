use std::sync::Arc;

use serde_json::{Value, json};
use venia_oauth::{Account, Client, Error, Revocation};

use crate::fake::{CALLBACK, Fake, approve, field, sign_in};

#[tokio::test]
async fn a_state_works_once_and_a_bad_paste_does_not_spend_it() {
    let account = Fake::start().await.account(None);
    let address = account.begin(CALLBACK).await.unwrap();
    assert!(matches!(account.finish("granted").await, Err(Error::Invalid(_))));
    assert!(matches!(account.finish(&address).await, Err(Error::Invalid(_))));
    assert_eq!(account.finish("/?code=granted&state=other").await, Err(Error::UnknownAttempt));
    assert!(account.expects(&field(&address, "state")));
    let pasted = approve(&address).replace("http://", " ") + "#_=_\n";
    assert_eq!(account.finish(&pasted).await, Ok(()));
    assert_eq!(account.finish(&pasted).await, Err(Error::UnknownAttempt));
}

#[tokio::test]
async fn a_refusal_is_quoted_only_from_the_right_issuer() {
    let account = Fake::start().await.account(None);
    for (issuer, quoted) in [("", true), ("&iss=https://other.example.com", false)] {
        let state = field(&account.begin(CALLBACK).await.unwrap(), "state");
        let returned =
            format!("{CALLBACK}?state={state}&error=access_denied&error_description=Not+today{issuer}");
        assert_eq!(account.finish(&returned).await.unwrap_err().to_string().contains("Not today"), quoted);
    }
}

#[tokio::test]
async fn an_echoed_secret_stays_out_of_the_error() {
    let fake = Fake::start().await;
    let account = fake.account(Some(Client { id: "given".into(), secret: Some("hush/hush".into()) }));
    sign_in(&account).await;
    let echo = json!({ "error": "invalid_client", "error_description": "hush/hush hush%2Fhush refresh-1" });
    fake.world().answers.insert("/token", (401, echo));
    let error = account.after_denial(Some("access-1"), 401, &[]).await.unwrap_err();
    assert_eq!(error.to_string(), "the sign-in provider answers invalid_client (… … …)");
    assert_eq!(account.secrets(), ["refresh-1", "access-1", "hush/hush"].map(Arc::from));
}

#[tokio::test]
async fn a_new_callback_is_registered_anew() {
    let fake = Fake::start().await;
    let account = fake.account(None);
    for (callback, registrations) in [(CALLBACK, 1), (CALLBACK, 1), ("http://127.0.0.1:4001/callback", 2)] {
        account.begin(callback).await.unwrap();
        assert_eq!(fake.requests_to("/register").len(), registrations);
    }
}

#[tokio::test]
async fn a_kept_registration_that_brings_no_browser_back_is_replaced() {
    let fake = Fake::start().await;
    let account = fake.signed_in().await;
    for registrations in [1, 2, 2] {
        account.begin(CALLBACK).await.unwrap();
        assert_eq!(fake.requests_to("/register").len(), registrations);
    }
}

#[tokio::test]
async fn tokens_do_not_follow_a_connector_to_another_address() {
    let fake = Fake::start().await;
    fake.signed_in().await;
    let other = format!("{}/other", fake.world().origin);
    assert_eq!(Account::new(&other, None, Arc::new(fake)).access_token().await, Ok(None));
}

#[tokio::test]
async fn a_service_without_oauth_wants_a_key() {
    let fake = Fake::start().await;
    let paths =
        ["/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-authorization-server", "/register"];
    fake.world().answers.extend(paths.map(|path| (path, (401, Value::Null))));
    let account = fake.account(None);
    let error = account.after_denial(None, 401, &[]).await.unwrap_err();
    assert!(matches!(&error, Error::Denied(text) if text.contains("key")));
    assert_eq!(account.begin(CALLBACK).await, Err(error));
}

#[tokio::test]
async fn signing_out_forgets_even_if_revoking_fails() {
    let fake = Fake::start().await;
    assert_eq!(fake.signed_in().await.sign_out().await, Ok(Revocation::Revoked));
    let revoked = fake.requests_to("/revoke");
    assert_eq!(Vec::from_iter(revoked.iter().map(|form| &form["token"])), ["refresh-1", "access-1"]);

    fake.world().answers.insert("/revoke", (503, Value::Null));
    let account = fake.signed_in().await;
    assert!(matches!(account.sign_out().await, Ok(Revocation::Failed(_))));
    assert_eq!(account.access_token().await, Ok(None));
    assert_eq!(fake.world().saved, None);
}
