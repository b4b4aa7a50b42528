import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Connector } from "../api/types";
import { PROGRAM_NAMES } from "../clients/programs";
import { checkHosts, RemedyFor } from "../found/remedy";
import { t } from "../i18n";
import { href } from "../router";
import { LongText, Name } from "../text/long-text";
import { ActionButton, Button } from "../ui/button";
import { Switch } from "../ui/form";
import { useAction, useInstant } from "../ui/hooks";
import { ErrorNotice, FailureNotice, Notice } from "../ui/notice";
import { TRANSPORT_NAMES } from "./add";
import { ChangeKey } from "./keys";
import { StateBadge } from "./list";
import { type ConnectorProps, patch } from "./use-connector";

const LOOPBACK = /^(http|ws)s?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\//;

function Cause({ connector: { name, failure } }: { connector: Connector }): ComponentChild {
  // The sign-in panel says this one better.
  if (!failure || failure.code === "sign_in") return null;
  const message = t().connectors.failures[failure.code];
  if (failure.code !== "host_sign_in") return <ErrorNotice message={message} detail={failure.detail} />;
  return (
    <Notice tone="caution">
      <p>{message}</p>
      <RemedyFor connector={name} otherwise={failure.detail} />
      <div class="row">
        <ActionButton action={checkHosts}>{t().found.check}</ActionButton>
      </div>
    </Notice>
  );
}

function Facts({ connector }: { connector: Connector }): ComponentChild {
  const words = t().connectors;
  const { kind, host, transport, revision, key_names, agents } = connector;
  return (
    <dl class="pairs">
      <dt>{kind === "borrowed" ? words.lender : words.forms[kind].target}</dt>
      <dd>{host ? PROGRAM_NAMES[host] : <LongText look="code" text={connector.address} />}</dd>
      {transport && (
        <>
          <dt>{words.transport}</dt>
          <dd>
            {transport === "stdio" ? transport : TRANSPORT_NAMES[transport]}
            {revision && <Name text={` · MCP ${revision}`} />}
          </dd>
        </>
      )}
      {key_names.length > 0 && (
        <>
          <dt>{t().keys.title}</dt>
          <dd>
            <LongText look="code" text={key_names.join(", ")} />
          </dd>
        </>
      )}
      <dt>{t().nav.agents}</dt>
      <dd class="row">
        {agents.length === 0 && <a href={href("agents")}>{words.grantIt}</a>}
        {agents.map((agent) => (
          <a key={agent} href={href("agents", agent)}>
            {agent}
          </a>
        ))}
      </dd>
    </dl>
  );
}

function privacy({ kind, host, address }: Connector): string {
  if (kind === "borrowed") return t().found.terms(PROGRAM_NAMES[host ?? "claude"]);
  return LOOPBACK.test(address) ? t().connectors.loopback : t().connectors.forms[kind].privacy;
}

export function Overview(props: ConnectorProps): ComponentChild {
  const words = t().connectors;
  const { connector, apply } = props;
  const { name, kind } = connector;
  const params = { path: { name } };
  const enabled = useInstant(connector.enabled, (value) => patch(props, { enabled: value }));
  const [testing, reconnecting] = [useAction(), useAction()];
  const changingKey = useSignal(false);
  const news = useSignal<number | "key saved">();

  function clear(): void {
    news.value = undefined;
    testing.reset();
    reconnecting.reset();
  }

  function test(): void {
    clear();
    void testing.run(async () => {
      news.value = (await apply(api.POST("/api/connectors/{name}/test", { params }))).tool_count;
    });
  }

  function reconnect(): void {
    clear();
    void reconnecting.run(() => apply(api.POST("/api/connectors/{name}/reconnect", { params })));
  }

  function closeKeys(saved: boolean): void {
    clear();
    changingKey.value = false;
    if (saved) news.value = "key saved";
  }

  return (
    <div class="panel stack">
      <div class="row">
        <Switch label={words.switchOn(name)} to={enabled} />
        <StateBadge connector={connector} />
        <span class="grow" />
        <div class="row">
          <Button disabled={!connector.enabled} busy={testing.busy} onClick={test}>
            {words.test}
          </Button>
          <Button disabled={!connector.enabled} busy={reconnecting.busy} onClick={reconnect}>
            {words.reconnect}
          </Button>
          {kind !== "borrowed" && (
            <Button
              aria-expanded={changingKey.value}
              onClick={() => (changingKey.value = !changingKey.value)}
            >
              {t().keys.change}
            </Button>
          )}
        </div>
      </div>
      <div role="status">
        {news.value === "key saved" && <Notice icon="check">{t().keys.saved}</Notice>}
        {typeof news.value === "number" && connector.state === "ready" && (
          <Notice tone="good" icon="check">
            {words.tested(news.value)}
          </Notice>
        )}
      </div>
      <FailureNotice failure={enabled.failure ?? testing.failure ?? reconnecting.failure} />
      <Cause connector={connector} />
      {changingKey.value && kind !== "borrowed" && (
        <div class="offers">
          <ChangeKey {...props} kind={kind} onClose={closeKeys} />
        </div>
      )}
      <Facts connector={connector} />
      <Notice icon={kind}>{privacy(connector)}</Notice>
    </div>
  );
}
