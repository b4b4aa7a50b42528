import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Connector } from "../api/types";
import { t } from "../i18n";
import { change } from "../state/setup";
import { bind, Form, optionsOf, Radios, Rows, TextField } from "../ui/form";

interface Pair {
  key: string;
  value: string;
}

const EXAMPLES = {
  program: {
    name: "files",
    target: "npx -y @modelcontextprotocol/server-filesystem /path/to/folder",
    key: "API_KEY",
  },
  service: { name: "mail", target: "https://mcp.example.com/mcp", key: "Authorization" },
};

interface AddConnectorProps {
  onAdded?: (name: string) => void;
  onCancel?: () => void;
}

export function AddConnector({ onAdded, onCancel }: AddConnectorProps): ComponentChild {
  const kind = useSignal<Connector["kind"]>("program");
  const name = useSignal("");
  const target = useSignal("");
  const pairs = { program: useSignal<Pair[]>([]), service: useSignal<Pair[]>([]) }[kind.value];
  const words = t().connectors;
  const forKind = words.forms[kind.value];
  const example = EXAMPLES[kind.value];

  async function add(): Promise<void> {
    const extras = Object.fromEntries(pairs.value.map(({ key, value }) => [key.trim(), value]));
    const source =
      kind.value === "program"
        ? { program: { command_line: target.value.trim(), env: extras } }
        : { service: { url: target.value.trim(), headers: extras } };
    const added = await change(api.POST("/api/connectors", { body: { name: name.value.trim(), ...source } }));
    onAdded?.(added.name);
  }

  return (
    <Form submit={words.submit} patience={words.patience} onSubmit={add} onCancel={onCancel}>
      <Radios look="segments" label={words.kind} hideLabel options={optionsOf(words.kinds)} to={bind(kind)} />
      <TextField label={t().name} placeholder={example.name} required to={bind(name)} />
      <TextField
        label={forKind.target}
        hint={forKind.hint}
        class="mono"
        placeholder={example.target}
        required
        to={bind(target)}
      />
      <Rows to={bind(pairs)} blank={{ key: "", value: "" }} add={forKind.addPair}>
        {(field) => (
          <>
            <TextField
              label={forKind.pair}
              class="mono"
              placeholder={example.key}
              required
              to={field("key")}
            />
            <TextField label={t().value} class="mono" to={field("value")} />
          </>
        )}
      </Rows>
      {pairs.value.length > 0 && <p class="hint">{words.keysKept}</p>}
    </Form>
  );
}
