import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Agent, Connector } from "../api/types";
import { t } from "../i18n";
import { href } from "../router";
import { change, setup } from "../state/setup";
import { type Binding, Checkbox, Form, member } from "../ui/form";
import { PickAll } from "../ui/pick-all";

/** Its tools, and where a grant alone would not bring them. */
function reach({ tool_count, personal, projects }: Connector): string {
  const words = t().projects;
  const missed =
    setup.value?.projects.map(({ name }) => name).filter((name) => !projects.includes(name)) ?? [];
  const facts = [
    t().connectors.toolCount(tool_count),
    missed.length > 0 && words.notIn(missed),
    !personal && words.onlyInProjects,
  ];
  return facts.filter(Boolean).join(" · ");
}

export function ConnectorPicker({
  connectors,
  to,
}: {
  connectors: Connector[];
  to: Binding<string[]>;
}): ComponentChild {
  const words = t().agents;
  if (connectors.length === 0) return <a href={href("connectors")}>{words.noConnectors}</a>;
  return (
    <fieldset class="stack tight">
      <PickAll label={words.mayUse} all={connectors.map(({ name }) => name)} to={to} />
      <div class="choices">
        {connectors.map((connector) => (
          <Checkbox
            key={connector.name}
            label={connector.name}
            hint={reach(connector)}
            to={member(to, connector.name)}
          />
        ))}
      </div>
    </fieldset>
  );
}

export function Grants({ agent, connectors }: { agent: Agent; connectors: Connector[] }): ComponentChild {
  /** Only what was ticked or unticked here is sent, so a change made elsewhere meanwhile stands. */
  const draft = useSignal<{ grant: string[]; revoke: string[] }>();
  const saved = useSignal(false);
  const { grant = [], revoke = [] } = draft.value ?? {};
  const picked = [...agent.connectors.filter((name) => !revoke.includes(name)), ...grant];
  const unsaved = grant.length + revoke.length > 0;

  function pick(names: string[]): void {
    draft.value = {
      grant: names.filter((name) => !agent.connectors.includes(name)),
      revoke: agent.connectors.filter((name) => !names.includes(name)),
    };
  }

  async function save(): Promise<void> {
    const params = { path: { name: agent.name } };
    await change(api.POST("/api/agents/{name}/grants", { params, body: { grant, revoke } }));
    draft.value = undefined;
    saved.value = true;
  }

  return (
    <Form submit={t().save} onSubmit={save} disabled={!unsaved} done={saved.value && !unsaved && t().saved}>
      <ConnectorPicker connectors={connectors} to={{ value: picked, set: pick }} />
    </Form>
  );
}
