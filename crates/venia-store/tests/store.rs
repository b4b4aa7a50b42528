//! Every scenario runs on SQLite and on the PostgreSQL that `VENIA_TEST_POSTGRES` names.
#![cfg(test)]

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use venia_policy::{Asker, Condition, Effect, Place, Reason, RuleKind, Secret, Test, Verdict};
use venia_store::*;

macro_rules! on_both_databases {
    ($($scenario:ident),+ $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $scenario() {
                let folder = tempfile::Builder::new().prefix("odd ?#% ñ").tempdir().unwrap();
                super::$scenario(super::Database::Sqlite(folder.path().join("venia.db"))).await;
            }
        )+}
        mod postgres {$(
            #[tokio::test]
            async fn $scenario() {
                super::$scenario(super::fresh_postgres().await).await;
            }
        )+}
    };
}

on_both_databases!(
    the_setup_is_the_same_after_reopening,
    removing_a_connector_takes_its_grants_and_rules,
    a_revoked_grant_keeps_only_the_rules_that_tighten,
    of_racing_answers_exactly_one_wins,
    a_crash_ends_cards_and_leaves_sent_calls_unknown,
    projects_credentials_and_notices_follow_their_connector,
    the_log_pages_and_filters,
    a_new_passphrase_ends_other_sign_ins,
    a_database_from_a_newer_release_is_left_alone,
);

async fn fresh_postgres() -> Database {
    let server =
        std::env::var("VENIA_TEST_POSTGRES").expect("scripts/test starts PostgreSQL and names it here");
    let name = format!("venia_{}", Id::random());
    let mut admin = PgConnection::connect(&server).await.unwrap();
    admin.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    Database::Postgres(format!("{}/{name}", server.rsplit_once('/').unwrap().0))
}

#[tokio::test]
async fn a_second_server_cannot_share_a_postgres_database() {
    let database = fresh_postgres().await;
    let _first = Store::open(&database).await.unwrap();
    assert!(matches!(Store::open(&database).await, Err(Error::InUse)));
}

#[test]
fn a_secret_opens_only_with_its_key_and_in_its_row() {
    let (vault, row) = (Vault::new(&random_secret()).unwrap(), Id::random());
    let sealed = vault.seal(row, &"a secret");
    assert!(!String::from_utf8_lossy(&sealed).contains("secret"));
    assert_eq!(vault.open::<String>(row, &sealed).unwrap(), "a secret");
    assert_eq!(vault.open::<String>(Id::random(), &sealed), None);
    assert_eq!(Vault::new(&random_secret()).unwrap().open::<String>(row, &sealed), None);
}

struct Setup {
    store: Store,
    agent: AgentRecord,
    connector: ConnectorRecord,
    tool: ToolRecord,
}

impl Setup {
    async fn new(database: &Database) -> Self {
        let store = Store::open(database).await.unwrap();
        let ownership = store.host();
        let agent = AgentRecord {
            ownership,
            id: Id::random(),
            name: "coder".into(),
            asks: Asks::Risky,
            own_names: true,
            wait_seconds: Some(90),
        };
        let connector = ConnectorRecord {
            ownership,
            id: Id::random(),
            name: "año'; --".into(),
            sealed_endpoint: vec![0, 255, 7],
            enabled: true,
            timeout_seconds: 600,
            personal: true,
            projects: Vec::new(),
            per_project: false,
            revision: 1,
        };
        let tool = ToolRecord {
            name: "send".into(),
            definition: r#"{"name": "send"}"#.into(),
            fingerprint: digest("send"),
            trusted_definition: None,
            is_new: false,
            listed: true,
            enabled: true,
            corrected_effect: Some(Effect::Destructive),
            first_seen_at: now(),
        };
        store.save_agent(&agent).await.unwrap();
        store.save_connector(&connector, std::slice::from_ref(&tool)).await.unwrap();
        store.change_grants(&agent, &[connector.id, connector.id], &[]).await.unwrap();
        Self { store, agent, connector, tool }
    }

    fn rule(&self, kind: RuleKind) -> Rule {
        Rule {
            ownership: self.store.host(),
            id: Id::random(),
            agent: self.agent.id,
            connector: self.connector.id,
            tool: None,
            kind,
            conditions: vec![Condition {
                argument: "channel".into(),
                test: Test::Equals,
                values: vec!["#dev".into()],
            }],
            request: None,
            expires_at: None,
            created_at: now(),
        }
    }

    fn line(&self, agent: &str, card: Option<Id>, outcome: Outcome) -> Line {
        let entry = Entry {
            ownership: self.store.host(),
            request: Id::default(),
            asker: Asker::Owner,
            audience: Place::OwnerDm,
            agent: agent.into(),
            connector: "mail".into(),
            tool: "send\0".into(),
            effect: Effect::Write,
            verdict: Verdict::Ask,
            reason: Reason::Change,
            card,
            outcome,
            likeness: Some(-7),
        };
        Line { id: Id::timed(), entry, size: None }
    }

    async fn open_card(&self) -> Card {
        let id = Id::random();
        let line = self.line("coder", Some(id), Outcome::Waiting);
        let subject = Subject {
            connector: "mail".into(),
            tool: "send".into(),
            title: None,
            description: None,
            effect: Effect::Write,
            secret: Secret::None,
            goes_to: GoesTo { kind: ConnectorKind::Service, address: "example.com".into() },
            destinations: Vec::new(),
            tool_changed: false,
            may_be_done_already: false,
        };
        let card = Card {
            id,
            ownership: self.store.host(),
            request: Id::random(),
            agent: "coder".into(),
            client: None,
            asker: Asker::Owner,
            place: Place::OwnerDm,
            reason: Reason::Change,
            state: CardState::Open,
            note: None,
            created_at: now(),
            expires_at: now() + 1000,
            answered_at: None,
            calls: vec![CardCall::new(line.id, subject, ARGUMENTS).unwrap()],
        };
        self.store.open_card(&card, &[line]).await.unwrap();
        card
    }

    async fn log(&self, filter: LineFilter) -> Vec<Logged> {
        self.store.activity(self.store.host().owner, &filter).await.unwrap()
    }
}

const ARGUMENTS: &str = r#"{ "n": 12345678901234567890123, "nul": "\u0000" }"#;

async fn the_setup_is_the_same_after_reopening(database: Database) {
    let setup = Setup::new(&database).await;
    let rule = setup.rule(RuleKind::Standing);
    let Setup { store, agent, connector, tool } = setup;
    store.add_rule(&rule).await.unwrap();
    store.add_token(&agent, &digest("token")).await.unwrap();
    store.pause_run(agent.ownership, agent.id).await.unwrap();
    store.save_settings(Settings { card_seconds: 42 }).await.unwrap();
    let tool = ToolRecord { trusted_definition: Some("{}".into()), enabled: false, ..tool };
    store.save_connector(&connector, std::slice::from_ref(&tool)).await.unwrap();
    store.close().await;
    drop(store);

    let store = Store::open(&database).await.unwrap();
    assert_eq!(store.host(), agent.ownership);
    assert_eq!(store.grants().await.unwrap(), [(agent.id, connector.id)]);
    assert_eq!(store.tokens().await.unwrap(), [(digest("token"), agent.id)]);
    assert_eq!(store.paused_runs().await.unwrap(), [agent.id]);
    assert_eq!(store.tools(connector.id).await.unwrap(), [tool]);
    assert_eq!(store.connectors().await.unwrap(), [ConnectorRecord { revision: 2, ..connector }]);
    assert_eq!(store.agents().await.unwrap(), [agent]);
    assert_eq!(store.rules().await.unwrap(), [rule]);
    assert_eq!(store.settings().await.unwrap().card_seconds, 42);
}

async fn removing_a_connector_takes_its_grants_and_rules(database: Database) {
    let setup = Setup::new(&database).await;
    setup.store.add_rule(&setup.rule(RuleKind::Always)).await.unwrap();
    setup.store.remove_connector(setup.connector.id).await.unwrap();
    assert_eq!(setup.store.tools(setup.connector.id).await.unwrap(), []);
    assert_eq!(setup.store.grants().await.unwrap(), []);
    assert_eq!(setup.store.rules().await.unwrap(), []);
}

async fn a_revoked_grant_keeps_only_the_rules_that_tighten(database: Database) {
    let setup = Setup::new(&database).await;
    let never = setup.rule(RuleKind::Never);
    let expired = Rule { expires_at: Some(now() - 1), ..setup.rule(RuleKind::Ask) };
    for rule in [&never, &expired, &setup.rule(RuleKind::Standing), &setup.rule(RuleKind::Always)] {
        setup.store.add_rule(rule).await.unwrap();
    }
    setup.store.change_grants(&setup.agent, &[], &[setup.connector.id]).await.unwrap();
    assert_eq!(setup.store.rules().await.unwrap(), [never]);
}

async fn of_racing_answers_exactly_one_wins(database: Database) {
    let setup = Setup::new(&database).await;
    let card = setup.open_card().await;
    let [allowed, denied] =
        [CardState::Allowed, CardState::Denied].map(|state| Card { state, ..card.clone() });
    let [standing, never] = [RuleKind::Standing, RuleKind::Never].map(|kind| setup.rule(kind));
    let store = &setup.store;
    let won = tokio::try_join!(
        store.answer_card(&allowed, &[], Some(&standing)),
        store.answer_card(&denied, &[], Some(&never))
    );
    let (state, rule) = match won.unwrap() {
        (true, false) => (CardState::Allowed, standing),
        (false, true) => (CardState::Denied, never),
        both_or_neither => panic!("{both_or_neither:?}"),
    };
    store.record(&[], &[Card { state: CardState::Expired, ..card.clone() }]).await.unwrap();

    let stored = store.card(store.host().owner, card.id).await.unwrap().unwrap();
    assert_eq!((stored.state, stored.calls[0].arguments()), (state, ARGUMENTS));
    assert_eq!(store.rules().await.unwrap(), [rule]);
    assert!(store.card(Id::random(), card.id).await.unwrap().is_none(), "only its owner can read a card");
}

async fn a_crash_ends_cards_and_leaves_sent_calls_unknown(database: Database) {
    let setup = Setup::new(&database).await;
    setup.open_card().await;
    let lines =
        [Outcome::Allowed, Outcome::Running, Outcome::Done].map(|outcome| setup.line("coder", None, outcome));
    setup.store.record(&lines, &[]).await.unwrap();
    setup
        .store
        .add_rule(&Rule { request: Some(Id::random()), ..setup.rule(RuleKind::Standing) })
        .await
        .unwrap();

    setup.store.recover().await.unwrap();
    let log = setup.log(LineFilter::default()).await;
    let outcomes: Vec<_> = log.iter().rev().map(|line| line.outcome).collect();
    assert_eq!(outcomes, [Outcome::NotRun, Outcome::NotRun, Outcome::Unknown, Outcome::Done]);
    assert_eq!(setup.store.unanswered_since(log[1].at - 1).await.unwrap(), [(-7, log[1].at)]);
    assert_eq!(log[3].card_state, Some(CardState::Restarted));
    assert_eq!(setup.store.rules().await.unwrap(), []);
}

async fn the_log_pages_and_filters(database: Database) {
    let setup = Setup::new(&database).await;
    let line =
        |size: usize| Line { size: Some(size), ..setup.line(["even", "odd"][size % 2], None, Outcome::Done) };
    setup.store.record(&(0..2500).map(line).collect::<Vec<_>>(), &[]).await.unwrap();

    let odd = |before| LineFilter { agent: Some("odd".into()), before, limit: Some(5000), connector: None };
    let first = setup.log(odd(None)).await;
    let second = setup.log(odd(Some(first[999].id))).await;
    let sizes: Vec<i64> = first.iter().chain(&second).filter_map(|line| line.size).collect();
    assert_eq!(sizes, (1..2500).rev().step_by(2).collect::<Vec<i64>>());
    assert!((now() - first[0].at).abs() < 600_000, "an id tells its time");
    assert!(setup.store.activity(Id::random(), &odd(None)).await.unwrap().is_empty());
}

async fn a_new_passphrase_ends_other_sign_ins(database: Database) {
    let store = Store::open(&database).await.unwrap();
    let (me, [mine, other, old]) = (store.host(), ["mine", "other", "old"].map(digest));
    for (secret, lifetime) in [(mine, 600_000), (other, 600_000), (old, -1)] {
        store.add_sign_in(me, &secret, now() + lifetime).await.unwrap();
    }
    assert_eq!(store.signed_in(&old).await.unwrap(), None);
    assert_eq!(store.signed_in(&other).await.unwrap(), Some(me));

    store.set_passphrase_hash(me.owner, "hash", &mine).await.unwrap();
    assert_eq!(store.passphrase_hash(me.owner).await.unwrap().as_deref(), Some("hash"));
    assert_eq!(store.signed_in(&mine).await.unwrap(), Some(me));
    assert_eq!(store.signed_in(&other).await.unwrap(), None);
}

async fn a_database_from_a_newer_release_is_left_alone(database: Database) {
    Store::open(&database).await.unwrap().close().await;
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 SELECT 9999, 'later', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    match &database {
        Database::Postgres(url) => {
            PgConnection::connect(url).await.unwrap().execute(later).await.unwrap();
        }
        Database::Sqlite(path) => {
            let options = sqlx::sqlite::SqliteConnectOptions::new().filename(path);
            sqlx::SqliteConnection::connect_with(&options).await.unwrap().execute(later).await.unwrap();
        }
    }
    assert!(matches!(Store::open(&database).await, Err(Error::TooNew)));
}

async fn projects_credentials_and_notices_follow_their_connector(database: Database) {
    let Setup { store, agent, connector, .. } = Setup::new(&database).await;
    let (me, id) = (store.host(), connector.id);
    let project =
        Project { ownership: me, id: Id::random(), name: "site".into(), folder: "/srv/site".into() };
    store.add_project(&project).await.unwrap();
    store.save_connector(&ConnectorRecord { projects: vec![project.id], ..connector }, &[]).await.unwrap();
    assert_eq!(store.connectors().await.unwrap()[0].projects, [project.id]);
    assert_eq!(store.projects().await.unwrap(), std::slice::from_ref(&project));
    store.remove_project(project.id).await.unwrap();
    assert_eq!(store.connectors().await.unwrap()[0].projects, []);

    for sealed in [Some(vec![1]), Some(vec![2]), None, Some(vec![3])] {
        store.save_credentials(id, sealed.clone()).await.unwrap();
        assert_eq!(store.credentials(id).await.unwrap(), sealed);
    }
    store.announce(me, "mail", id, &[agent.id]).await.unwrap();
    store.dismiss(&[Notice { connector: id, agent: None }]).await.unwrap();
    assert_eq!(store.notices(me.owner).await.unwrap(), [Notice { connector: id, agent: Some(agent.id) }]);

    store.remove_connector(id).await.unwrap();
    store.save_credentials(id, Some(vec![4])).await.unwrap();
    assert_eq!(store.credentials(id).await.unwrap(), None);
    assert_eq!(store.notices(me.owner).await.unwrap(), []);
    assert_eq!(store.findings(me).await.unwrap(), ["mail"]);
}
