import type { ComponentChild } from "preact";
import { api, Failure } from "../api/client";
import type { Agent } from "../api/types";
import { AgentNotice } from "../found/notices";
import { t } from "../i18n";
import { go } from "../router";
import { RuleList } from "../rules/list";
import { change, rulesInForce, type Setup } from "../state/setup";
import { ConfirmButton, RemoveButton } from "../ui/button";
import { DurationSetting } from "../ui/duration";
import { Checkbox, optionsOf, Radios } from "../ui/form";
import { useInstant } from "../ui/hooks";
import { Page, Panel } from "../ui/layout";
import { FailureNotice } from "../ui/notice";
import { Connect, forgetToken } from "./connect";
import { Grants } from "./grants";

const USUAL_WAITS = [0, 25, 50, 120, 300, 900, 3600];

function Behaviour({ agent }: { agent: Agent }): ComponentChild {
  const words = t().agents;
  const save = (body: Partial<Pick<Agent, "asks" | "own_names" | "wait_seconds">>): Promise<Agent> =>
    change(api.PATCH("/api/agents/{name}", { params: { path: { name: agent.name } }, body }));
  const asks = useInstant(agent.asks, (value) => save({ asks: value }));
  const ownNames = useInstant(agent.own_names, (value) => save({ own_names: value }));
  return (
    <>
      <Panel title={words.asks}>
        <Radios label={words.asks} hideLabel options={optionsOf(words.askLevels, words.askHints)} to={asks} />
        <FailureNotice failure={asks.failure} />
      </Panel>
      <Panel title={words.waiting}>
        <DurationSetting
          label={words.wait}
          hint={words.waitHint}
          usual={USUAL_WAITS}
          seconds={agent.wait_seconds ?? 0}
          save={(seconds) => save({ wait_seconds: seconds })}
        />
      </Panel>
      <Panel title={words.toolNames}>
        <Checkbox label={words.ownNames} hint={words.ownNamesHint} to={ownNames} />
        <FailureNotice failure={ownNames.failure} />
      </Panel>
    </>
  );
}

export function AgentPage({ name, setup }: { name: string; setup: Setup }): ComponentChild {
  const words = t().agents;
  const agent = setup.agents.find((each) => each.name === name);
  const rules = rulesInForce.value.filter((rule) => rule.agent === name);
  const params = { path: { name } };
  if (!agent) {
    return (
      <Page title={name} parent="agents">
        <FailureNotice failure={new Failure("not_found")} />
      </Page>
    );
  }

  async function remove(): Promise<void> {
    await change(api.DELETE("/api/agents/{name}", { params }));
    forgetToken();
    go("agents");
  }

  async function revokeTokens(): Promise<void> {
    await change(api.DELETE("/api/agents/{name}/tokens", { params }));
    forgetToken();
  }

  return (
    <Page
      title={name}
      parent="agents"
      actions={<RemoveButton name={name} consequence={words.removeConsequence} action={remove} />}
    >
      <AgentNotice agent={name} setup={setup} />
      <Panel title={t().nav.connectors} lead={words.sees(agent.tool_count)}>
        <Grants agent={agent} connectors={setup.connectors} />
      </Panel>
      <Panel
        title={t().guide.steps.client}
        lead={words.tokenCount(agent.tokens)}
        actions={
          agent.tokens > 0 && (
            <ConfirmButton
              label={words.revokeTokens}
              question={words.revokeTokensQuestion(name)}
              consequence={words.revokeTokensConsequence}
              action={revokeTokens}
            />
          )
        }
      >
        <Connect agent={agent} setup={setup} />
      </Panel>
      <Behaviour agent={agent} />
      {rules.length > 0 && (
        <Panel title={t().nav.rules}>
          <RuleList rules={rules} />
        </Panel>
      )}
    </Page>
  );
}
