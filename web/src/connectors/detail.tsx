import type { ComponentChild } from "preact";
import { api, type Reply } from "../api/client";
import { t } from "../i18n";
import { go } from "../router";
import { change, type Setup } from "../state/setup";
import { RemoveButton } from "../ui/button";
import { DurationSetting } from "../ui/duration";
import { Page, Panel } from "../ui/layout";
import { FailureNotice } from "../ui/notice";
import { Changes } from "./changes";
import { Overview } from "./overview";
import { Places } from "./places";
import { SignInPanel } from "./sign-in";
import { Tools } from "./tools";
import { type ConnectorProps, patch, useConnector } from "./use-connector";

const USUAL_TIMEOUTS = [30, 60, 120, 300, 600, 1800, 3600];

function TimeOut(props: ConnectorProps): ComponentChild {
  const words = t().connectors;
  return (
    <Panel title={words.calls}>
      <DurationSetting
        label={words.timeout}
        hint={words.timeoutHint}
        usual={USUAL_TIMEOUTS}
        seconds={props.connector.timeout_seconds}
        save={(seconds) => patch(props, { timeout_seconds: seconds })}
      />
    </Panel>
  );
}

export function ConnectorPage({ name, setup }: { name: string; setup: Setup }): ComponentChild {
  const { data: connector, failure, reload } = useConnector(name);

  async function apply<Data>(reply: Reply<Data>): Promise<Data> {
    const data = await change(reply);
    await reload();
    return data;
  }

  async function remove(): Promise<void> {
    await change(api.DELETE("/api/connectors/{name}", { params: { path: { name } } }));
    go("connectors");
  }

  const exists = connector && failure?.code !== "not_found";
  const words = t().connectors;
  const consequence = [
    words.removeConsequence,
    connector?.sign_in?.signed_in && words.removeRevokes,
    connector?.host && words.removeBorrowed,
  ];
  const removal = (
    <RemoveButton name={name} consequence={consequence.filter(Boolean).join(" ")} action={remove} />
  );
  return (
    <Page title={name} parent="connectors" actions={exists && removal}>
      <FailureNotice failure={failure} />
      {exists && (
        <>
          <Overview connector={connector} apply={apply} />
          {connector.sign_in && (
            <SignInPanel connector={connector} apply={apply} signIn={connector.sign_in} />
          )}
          {connector.update && <Changes connector={connector} apply={apply} update={connector.update} />}
          <Tools connector={connector} apply={apply} />
          <Places connector={connector} apply={apply} projects={setup.projects} />
          <TimeOut connector={connector} apply={apply} />
        </>
      )}
    </Page>
  );
}
