-- One schema for SQLite and PostgreSQL. Times are milliseconds since the epoch; flags are 0 or 1.

CREATE TABLE workspaces (
    id BIGINT PRIMARY KEY,
    card_seconds BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE people (
    id BIGINT PRIMARY KEY,
    workspace_id BIGINT NOT NULL REFERENCES workspaces (id),
    passphrase_hash TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE machines (
    id BIGINT PRIMARY KEY,
    workspace_id BIGINT NOT NULL REFERENCES workspaces (id),
    owner_id BIGINT NOT NULL REFERENCES people (id),
    created_at BIGINT NOT NULL
);

CREATE TABLE sign_ins (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL REFERENCES people (id),
    machine_id BIGINT NOT NULL,
    digest BYTEA PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE connectors (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL REFERENCES people (id),
    machine_id BIGINT NOT NULL REFERENCES machines (id),
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    sealed_endpoint BYTEA NOT NULL,
    enabled BIGINT NOT NULL,
    timeout_seconds BIGINT NOT NULL,
    personal BIGINT NOT NULL,
    per_project BIGINT NOT NULL,
    -- Rises with every change to the connector or its tools, so that unchanged ones are not read again.
    revision BIGINT NOT NULL,
    UNIQUE (owner_id, name)
);

-- What signing in to a service yielded. It changes with every renewal, so it is kept apart.
CREATE TABLE credentials (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    connector_id BIGINT PRIMARY KEY REFERENCES connectors (id) ON DELETE CASCADE,
    sealed BYTEA NOT NULL
);

CREATE TABLE projects (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    folder TEXT NOT NULL,
    UNIQUE (workspace_id, name)
);

CREATE TABLE project_connectors (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    connector_id BIGINT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    project_id BIGINT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    PRIMARY KEY (connector_id, project_id)
);

CREATE TABLE findings (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (owner_id, machine_id, finding)
);

CREATE TABLE notices (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    connector_id BIGINT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    -- 0 is the inbox.
    agent_id BIGINT NOT NULL,
    PRIMARY KEY (connector_id, agent_id)
);

CREATE TABLE tools (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    connector_id BIGINT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    fingerprint BYTEA NOT NULL,
    trusted_definition TEXT,
    is_new BIGINT NOT NULL,
    listed BIGINT NOT NULL,
    enabled BIGINT NOT NULL,
    corrected_effect TEXT,
    first_seen_at BIGINT NOT NULL,
    PRIMARY KEY (connector_id, name)
);

CREATE TABLE agents (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL REFERENCES people (id),
    machine_id BIGINT NOT NULL,
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    asks TEXT NOT NULL,
    own_names BIGINT NOT NULL,
    wait_seconds BIGINT,
    UNIQUE (workspace_id, name)
);

CREATE TABLE agent_tokens (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    digest BYTEA PRIMARY KEY,
    agent_id BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL
);

CREATE TABLE grants (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    agent_id BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    connector_id BIGINT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    PRIMARY KEY (agent_id, connector_id)
);

CREATE TABLE rules (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    id BIGINT PRIMARY KEY,
    agent_id BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    connector_id BIGINT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    tool TEXT,
    kind TEXT NOT NULL,
    conditions TEXT NOT NULL,
    -- Both are set on a rule that holds for a while.
    request_id BIGINT,
    expires_at BIGINT,
    created_at BIGINT NOT NULL
);

-- Runs of calls with no session in which a secret was revealed: their rules stay paused over a restart.
CREATE TABLE paused_runs (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    agent_id BIGINT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE
);

-- Cards and calls are history: they name agents and connectors without depending on them.
CREATE TABLE cards (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    id BIGINT PRIMARY KEY,
    request_id BIGINT NOT NULL,
    asker TEXT NOT NULL,
    audience TEXT NOT NULL,
    agent TEXT NOT NULL,
    client TEXT,
    reason TEXT NOT NULL,
    state TEXT NOT NULL,
    note TEXT,
    answered_by BIGINT,
    answered_at BIGINT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX open_cards ON cards (machine_id) WHERE state = 'open';

CREATE TABLE card_calls (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    card_id BIGINT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    call_id BIGINT NOT NULL,
    subject TEXT NOT NULL,
    arguments TEXT NOT NULL,
    edited BIGINT NOT NULL,
    PRIMARY KEY (card_id, call_id)
);

-- The activity log. An id holds its time.
CREATE TABLE calls (
    workspace_id BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    machine_id BIGINT NOT NULL,
    id BIGINT PRIMARY KEY,
    request_id BIGINT NOT NULL,
    asker TEXT NOT NULL,
    audience TEXT NOT NULL,
    agent TEXT NOT NULL,
    connector TEXT NOT NULL,
    tool TEXT NOT NULL,
    effect TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    card_id BIGINT,
    outcome TEXT NOT NULL,
    -- On a change that was sent: a digest by which its repeat is recognised.
    likeness BIGINT,
    size BIGINT
);
CREATE INDEX unsettled_calls ON calls (machine_id) WHERE outcome = 'waiting' OR outcome = 'allowed' OR outcome = 'running';
CREATE INDEX unanswered_calls ON calls (id) WHERE outcome = 'unknown' OR outcome = 'cancelled';
