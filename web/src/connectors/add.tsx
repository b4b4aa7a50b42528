import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import { Paste } from "../found/paste";
import { t } from "../i18n";
import { change } from "../state/setup";
import { bind, CodeField, Form, optionsOf, Radios, Select, TextField } from "../ui/form";
import { type OwnKind, type Pair, Pairs, tableOf } from "./pairs";

const EXAMPLES = {
  program: { name: "files", target: "npx -y @modelcontextprotocol/server-filesystem /path/to/folder" },
  service: { name: "mail", target: "https://mcp.example.com/mcp" },
};

export const TRANSPORT_NAMES = { http: "Streamable HTTP", sse: "HTTP+SSE", web_socket: "WebSocket" };

/** Undefined unless `text` is empty or a JSON object of strings. */
function readHeaders(text: string): Record<string, string> | undefined {
  try {
    const parsed = JSON.parse(text.trim() || "{}");
    const isObject = typeof parsed === "object" && parsed !== null && !Array.isArray(parsed);
    return isObject && Object.values(parsed).every((value) => typeof value === "string") ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export interface AddConnectorProps {
  onAdded?: (name: string) => void;
  onCancel?: () => void;
}

function Describe({ kind, onAdded, onCancel }: AddConnectorProps & { kind: OwnKind }): ComponentChild {
  const name = useSignal("");
  const target = useSignal("");
  const pairs = { program: useSignal<Pair[]>([]), service: useSignal<Pair[]>([]) }[kind];
  const transport = useSignal<"auto" | keyof typeof TRANSPORT_NAMES>("auto");
  const headersText = useSignal("");
  const headers = readHeaders(headersText.value);
  const words = t().connectors;
  const forKind = words.forms[kind];

  async function add(): Promise<void> {
    const [address, keys] = [target.value.trim(), tableOf(pairs.value)];
    const source =
      kind === "program"
        ? { program: { command_line: address, env: keys } }
        : { service: { url: address, headers: { ...headers, ...keys }, transport: transport.value } };
    const added = await change(api.POST("/api/connectors", { body: { name: name.value.trim(), ...source } }));
    onAdded?.(added.name);
  }

  return (
    <Form submit={words.submit} patience={words.patience} onSubmit={add} onCancel={onCancel}>
      <TextField label={t().name} placeholder={EXAMPLES[kind].name} required to={bind(name)} />
      <TextField
        label={forKind.target}
        hint={forKind.hint}
        class="mono"
        placeholder={EXAMPLES[kind].target}
        required
        to={bind(target)}
      />
      {kind === "service" && (
        <>
          <Select
            label={words.transport}
            options={optionsOf({ auto: t().automatic, ...TRANSPORT_NAMES })}
            to={bind(transport)}
          />
          <CodeField
            label={words.headers}
            hint={words.headersHint}
            placeholder={'{ "Authorization": "Bearer …" }'}
            complaint={headers ? "" : words.badHeaders}
            to={bind(headersText)}
          />
        </>
      )}
      <Pairs kind={kind} to={bind(pairs)} />
      {pairs.value.length > 0 && <p class="hint">{words.keysKept}</p>}
    </Form>
  );
}

/** Both forms stay mounted, so that a look at the other one loses nothing typed. */
export function AddConnector(props: AddConnectorProps): ComponentChild {
  const kind = useSignal<OwnKind>("program");
  const pasting = useSignal(false);

  function choose(way: OwnKind | "paste"): void {
    pasting.value = way === "paste";
    if (way !== "paste") kind.value = way;
  }

  const words = t().connectors;
  return (
    <div class="stack">
      <Radios
        look="segments"
        label={words.kind}
        hideLabel
        options={optionsOf(words.kinds)}
        to={{ value: pasting.value ? "paste" : kind.value, set: choose }}
      />
      <div hidden={pasting.value}>
        <Describe kind={kind.value} {...props} />
      </div>
      <div hidden={!pasting.value}>
        <Paste {...props} />
      </div>
    </div>
  );
}
