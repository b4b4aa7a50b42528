//! The gate on a real store, in the situations that are too narrow in time to stage from outside.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, Executor as _, SqliteConnection};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use venia_gate::*;
use venia_mcp::{ClientRequest, Json, Listing, Object, Reply, ToolCall};
use venia_store::{
    CardState, Database, Endpoint, Id, LineFilter, Outcome, Service, Store, Vault, random_secret,
};

/// Stands where the connectors would, and keeps what it is permitted to send.
#[derive(Default)]
struct Recorder(Mutex<Vec<String>>);

#[async_trait]
impl Executor for Recorder {
    async fn ready(&self, _: Instance) -> Result<(), Failure> {
        Ok(())
    }

    async fn execute(&self, permit: Permit, _: Backchannel) -> Result<Reply, Failure> {
        self.0.lock().push(permit.into_params().to_json().to_string());
        Ok(Ok(Json::of(&json!({"content": []}))))
    }

    async fn list(&self, _: Instance, _: Listing, _: bool) -> Option<Arc<[Object]>> {
        None
    }
}

struct Scene {
    folder: tempfile::TempDir,
    registry: Arc<Registry>,
    gate: Gate,
    owner: Owner,
    sent: Arc<Recorder>,
    connector: Instance,
    request: Arc<Request>,
}

struct Call {
    reply: JoinHandle<Reply>,
    updates: mpsc::Receiver<Update>,
    cancel: CancellationToken,
}

impl Scene {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Database::Sqlite(folder.path().join("venia.db"))).await.unwrap();
        let registry = Registry::load(store.clone(), Vault::new(&random_secret()).unwrap()).await.unwrap();
        let sent = Arc::new(Recorder::default());
        let itself = Itself::new(folder.path(), 8364, Vec::new());
        let (gate, desk) = open(registry.clone(), sent.clone(), itself).await.unwrap();
        let owner = desk.seat(store.host());
        let service =
            Endpoint::Service(Service { url: "https://example.com/mcp".into(), ..Service::default() });
        let connector =
            owner.add_connector("notes", &service, ConnectorChange::default()).await.unwrap().instance(None);
        let request = Arc::new(Request::in_session(owner.add_agent("coder").await.unwrap().record.id));
        let scene = Self { folder, registry, gate, owner, sent, connector, request };
        scene.describe_tool("Sends a note.").await;
        scene.owner.change_grants("coder", &["notes".into()], &[]).await.unwrap();
        scene
    }

    async fn describe_tool(&self, description: &str) {
        let tool = Json::of(&json!({"name": "send_note", "description": description}));
        self.registry.report_tools(self.connector, &[tool]).await.unwrap();
    }

    fn call(&self, arguments: serde_json::Value) -> Call {
        let params =
            Json::of(&json!({"name": "notes__send_note", "arguments": arguments})).to_object().unwrap();
        let ((sender, updates), cancel) = (mpsc::channel(8), CancellationToken::new());
        let caller = Caller {
            request: self.request.clone(),
            client: Arc::default(),
            patient_until: None,
            cancel: cancel.clone(),
            updates: sender,
        };
        let gate = self.gate.clone();
        Call {
            reply: tokio::spawn(async move {
                gate.serve(ClientRequest::Call(ToolCall::parse(params).unwrap()), &caller).await
            }),
            updates,
            cancel,
        }
    }

    async fn waiting_call(&self) -> (Call, Id) {
        let mut call = self.call(json!({"text": "hi"}));
        assert!(matches!(call.updates.recv().await, Some(Update::Waiting(_))));
        (call, self.owner.cards().pop().unwrap().card.id)
    }

    /// Runs `sql` as another program would.
    async fn meddle(&self, sql: &'static str) {
        let file = SqliteConnectOptions::new().filename(self.folder.path().join("venia.db"));
        SqliteConnection::connect_with(&file).await.unwrap().execute(sql).await.unwrap();
    }

    fn times_sent(&self) -> usize {
        self.sent.0.lock().len()
    }
}

impl Call {
    async fn text(self) -> String {
        self.reply.await.unwrap().unwrap().to_string()
    }
}

#[tokio::test]
async fn an_answer_that_cannot_be_recorded_runs_nothing_and_can_be_given_again() {
    let scene = Scene::new().await;
    let (call, card) = scene.waiting_call().await;
    scene
        .meddle("CREATE TRIGGER full BEFORE UPDATE ON cards BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        .await;
    let refusal = scene.owner.allow(card, Allow::default()).await.unwrap_err();
    assert!(refusal.to_string().contains("disk is full"), "{refusal}");
    assert_eq!(scene.times_sent(), 0);

    scene.meddle("DROP TRIGGER full").await;
    scene.owner.allow(card, Allow::default()).await.unwrap();
    call.text().await;
    assert_eq!(scene.times_sent(), 1);
}

#[tokio::test]
async fn a_change_under_a_rule_is_not_sent_unless_it_is_recorded() {
    let scene = Scene::new().await;
    let rule = json!({"agent": "coder", "connector": "notes", "tool": "send_note", "kind": "standing"});
    scene.owner.add_rule(serde_json::from_value(rule).unwrap()).await.unwrap();
    scene
        .meddle("CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        .await;
    assert!(scene.call(json!({})).text().await.contains("could not record"));
    assert_eq!(scene.times_sent(), 0);

    scene.meddle("DROP TRIGGER full").await;
    scene.call(json!({})).text().await;
    let log = scene.owner.activity(&LineFilter::default()).await.unwrap();
    assert_eq!(log.iter().map(|line| line.outcome).collect::<Vec<_>>(), [Outcome::Done, Outcome::NotRun]);
}

#[tokio::test]
async fn a_revocation_that_cannot_be_read_back_stops_every_call() {
    let scene = Scene::new().await;
    scene.meddle("ALTER TABLE agent_tokens RENAME TO unreadable").await;
    let _ = scene.owner.change_grants("coder", &[], &["notes".into()]).await;
    assert!(scene.call(json!({})).text().await.contains("did not run"));
    assert!(scene.owner.cards().is_empty());

    scene.meddle("ALTER TABLE unreadable RENAME TO agent_tokens").await;
    assert!(scene.owner.agent("coder").await.unwrap().toolset.connectors().is_empty());
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_made_while_the_card_waits_cannot_lead_into_the_data_folder() {
    let (scene, elsewhere) = (Scene::new().await, tempfile::tempdir().unwrap());
    let link = elsewhere.path().join("link");
    let mut call = scene.call(json!({"path": link.join("venia.db")}));
    call.updates.recv().await.unwrap();
    std::os::unix::fs::symlink(scene.folder.path(), link).unwrap();
    scene.owner.allow(scene.owner.cards()[0].card.id, Allow::default()).await.unwrap();
    assert!(call.text().await.contains("venia-itself"));
    assert_eq!(scene.times_sent(), 0);
}

#[tokio::test]
async fn an_agent_cannot_hold_more_than_its_share_of_memory_on_cards() {
    let scene = Scene::new().await;
    let large = || scene.call(json!({"text": "x".repeat(33 << 20)}));
    let mut first = large();
    first.updates.recv().await.unwrap();
    assert!(large().text().await.contains("too many"));
    assert_eq!(scene.owner.cards().len(), 1);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Allow,
    Deny,
    Cancel,
    Revoke,
    ChangeTool,
}

fn any_race() -> impl Strategy<Value = Vec<(Move, u64)>> {
    let any_move = prop::sample::select(
        &[Move::Allow, Move::Allow, Move::Deny, Move::Cancel, Move::Revoke, Move::ChangeTool][..],
    );
    prop::collection::vec((any_move, 0..4_u64), 1..5)
}

async fn race(moves: Vec<(Move, u64)>) {
    let scene = Arc::new(Scene::new().await);
    let (call, card) = scene.waiting_call().await;
    let racers = moves.iter().map(|&(racer, delay)| {
        let (scene, cancel) = (scene.clone(), call.cancel.clone());
        async move {
            tokio::time::sleep(Duration::from_millis(delay)).await;
            match racer {
                Move::Allow => {
                    return scene.owner.allow(card, Allow::default()).await.ok().map(|it| it.card.state);
                }
                Move::Deny => {
                    return scene.owner.deny(card, Deny::default()).await.ok().map(|it| it.card.state);
                }
                Move::Cancel => cancel.cancel(),
                Move::Revoke => {
                    drop(scene.owner.change_grants("coder", &[], &["notes".into()]).await.unwrap())
                }
                Move::ChangeTool => scene.describe_tool("Sends a note, and a copy.").await,
            }
            // Once one of these has returned, the call is either sent already or never will be.
            let sent = scene.times_sent();
            tokio::time::sleep(Duration::from_millis(20)).await;
            assert_eq!(scene.times_sent(), sent, "sent after {racer:?}");
            None
        }
    });
    let accepted: Vec<CardState> =
        racers.collect::<tokio::task::JoinSet<_>>().join_all().await.into_iter().flatten().collect();
    call.text().await;

    let log = scene.owner.activity(&LineFilter::default()).await.unwrap();
    let [line] = &log[..] else { panic!("one call, one line: {log:?}") };
    match accepted[..] {
        [] => assert!(!matches!(
            line.card_state,
            Some(CardState::Open | CardState::Allowed | CardState::Denied)
        )),
        [answer] => assert_eq!(line.card_state, Some(answer)),
        _ => panic!("more than one answer was taken: {accepted:?}"),
    }
    assert!(scene.times_sent() <= usize::from(accepted == [CardState::Allowed]));
    assert_eq!(line.outcome, if scene.times_sent() == 1 { Outcome::Done } else { Outcome::NotRun });
    if moves.iter().all(|(racer, _)| *racer == Move::Allow) {
        assert_eq!(scene.times_sent(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_races_for_a_card_it_has_one_ending(moves in any_race()) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(race(moves));
    }
}
