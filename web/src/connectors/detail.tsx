import type { ComponentChild } from "preact";
import { api, type Reply } from "../api/client";
import type { ConnectorDetail } from "../api/types";
import { t } from "../i18n";
import { go, href } from "../router";
import { change } from "../state/setup";
import { LongText } from "../text/long-text";
import { ActionButton, RemoveButton } from "../ui/button";
import { Switch } from "../ui/form";
import { useInstant } from "../ui/hooks";
import { Page } from "../ui/layout";
import { ErrorNotice, FailureNotice, Notice } from "../ui/notice";
import { Changes } from "./changes";
import { StateBadge } from "./list";
import { Tools } from "./tools";
import { type ConnectorProps, useConnector } from "./use-connector";

const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\//;

function Overview({ connector, apply }: ConnectorProps): ComponentChild {
  const words = t().connectors;
  const { name, kind, state, failure, agents } = connector;
  const params = { path: { name } };
  const enabled = useInstant(connector.enabled, (value) =>
    apply(api.PATCH("/api/connectors/{name}", { params, body: { enabled: value } })),
  );

  return (
    <div class="panel stack">
      <div class="row">
        <Switch label={words.switchOn(name)} to={enabled} />
        <StateBadge state={state} />
        <span class="grow" />
        <ActionButton
          disabled={!connector.enabled}
          action={() => apply(api.POST("/api/connectors/{name}/reconnect", { params }))}
        >
          {words.reconnect}
        </ActionButton>
      </div>
      <FailureNotice failure={enabled.failure} />
      {failure && <ErrorNotice message={words.failures[failure.code]} detail={failure.detail} />}
      <dl class="pairs">
        <dt>{words.forms[kind].target}</dt>
        <dd>
          <LongText look="code" text={connector.address} />
        </dd>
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
      <Notice icon={kind}>
        {LOOPBACK.test(connector.address) ? words.loopback : words.forms[kind].privacy}
      </Notice>
    </div>
  );
}

export function ConnectorPage({ name }: { name: string }): ComponentChild {
  const { data: connector, failure, reload } = useConnector(name);

  async function apply(reply: Reply<ConnectorDetail>): Promise<void> {
    await change(reply);
    await reload();
  }

  async function remove(): Promise<void> {
    await change(api.DELETE("/api/connectors/{name}", { params: { path: { name } } }));
    go("connectors");
  }

  const exists = connector && failure?.code !== "not_found";
  const removal = <RemoveButton name={name} consequence={t().connectors.removeConsequence} action={remove} />;
  return (
    <Page title={name} parent="connectors" actions={exists && removal}>
      <FailureNotice failure={failure} />
      {exists && (
        <>
          <Overview connector={connector} apply={apply} />
          {connector.update && <Changes connector={connector} apply={apply} update={connector.update} />}
          <Tools connector={connector} apply={apply} />
        </>
      )}
    </Page>
  );
}
