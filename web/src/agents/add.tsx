import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Connector } from "../api/types";
import { t } from "../i18n";
import { change } from "../state/setup";
import { bind, Form, TextField } from "../ui/form";
import { createToken } from "./connect";
import { ConnectorPicker } from "./grants";

interface AddAgentProps {
  connectors: Connector[];
  /** For the first run: offers the connector just added, and goes straight on to a token. */
  firstRun?: boolean;
  onAdded?: (name: string) => void;
  onCancel?: () => void;
}

export function AddAgent({ connectors, firstRun, onAdded, onCancel }: AddAgentProps): ComponentChild {
  const words = t().agents;
  const name = useSignal("");
  const grant = useSignal(firstRun && connectors.length === 1 ? connectors.map((each) => each.name) : []);

  async function add(): Promise<void> {
    const agent = await unwrap(api.POST("/api/agents", { body: { name: name.value.trim() } }));
    const params = { path: { name: agent.name } };
    await change(api.POST("/api/agents/{name}/grants", { params, body: { grant: grant.value } }));
    if (firstRun) await createToken(agent.name);
    onAdded?.(agent.name);
  }

  return (
    <Form submit={words.submit} onSubmit={add} onCancel={onCancel}>
      <TextField label={t().name} hint={words.nameHint} placeholder="claude" required to={bind(name)} />
      <ConnectorPicker connectors={connectors} to={bind(grant)} />
    </Form>
  );
}
