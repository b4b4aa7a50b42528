import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useCallback, useRef } from "preact/hooks";
import { api, type Reply, unwrap } from "../api/client";
import type { Agent, Client, SetupReport } from "../api/types";
import { t } from "../i18n";
import { change } from "../state/setup";
import { Name } from "../text/long-text";
import { Button } from "../ui/button";
import { bind, Checkbox, Form, named, Select } from "../ui/form";
import { useAction, useResource } from "../ui/hooks";
import { Panel } from "../ui/layout";
import { FailureNotice, Notice } from "../ui/notice";
import { FileChanges } from "./changes";
import { PROGRAM_NAMES } from "./programs";

/** Only these have connectors that come with an account. */
const WITH_ACCOUNT: Client["program"][] = ["claude", "codex"];

interface SetUpProps {
  client: Client;
  agents: Agent[];
  agent?: string;
  folder?: string;
  onDone: (done: SetupReport) => void;
}

/** Shows the change for the options chosen, and makes it only once that very change is on screen. */
export function SetUp({ client, agents, folder, onDone, ...props }: SetUpProps): ComponentChild {
  const words = t().clients;
  const { program } = client;
  const name = PROGRAM_NAMES[program];
  const agent = useSignal(props.agent ?? client.agent ?? program);
  const move = useSignal(false);
  const block = useSignal(false);
  const wanted = { agent: agent.value, move_servers: move.value, block_direct: block.value, folder };
  const send = (apply: boolean): Reply<SetupReport> =>
    api.POST("/api/clients/{program}/setup", { params: { path: { program } }, body: { ...wanted, apply } });
  const { data: plan, failure } = useResource(
    useCallback(() => unwrap(send(false)), Object.values(wanted)),
    client,
  );

  // Kept while the next plan loads, so that the checkbox just pressed stays in place.
  const movable = useRef<string[]>([]);
  if (plan) movable.current = plan.movable;

  const toMake = [...new Set([program, agent.value])].filter(
    (each) => !agents.some(({ name }) => name === each),
  );
  const options = [...toMake.map((value) => ({ value, label: words.newAgent(value) })), ...named(agents)];
  const idle = plan?.changes.length === 0 && !toMake.includes(agent.value);
  return (
    <Panel title={client.registered ? words.again : words.change} lead={words.changeLead(name)}>
      <Form
        submit={words.apply}
        patience={move.value ? t().connectors.patience : undefined}
        disabled={!plan || !!failure || idle}
        onSubmit={async () => onDone(await change(send(true)))}
      >
        <Select label={t().agent} hint={words.agentHint(name)} options={options} to={bind(agent)} />
        {movable.current.length > 0 && (
          <Checkbox
            label={words.move}
            hint={<Name text={words.moveHint(movable.current)} limit={2000} />}
            to={bind(move)}
          />
        )}
        {WITH_ACCOUNT.includes(program) && (
          <Checkbox label={words.block} hint={words.blockHint} to={bind(block)} />
        )}
        <FailureNotice failure={failure} />
        {plan && !failure && <FileChanges of={plan} />}
      </Form>
    </Panel>
  );
}

export function Undo({ client: { program }, onDone }: Pick<SetUpProps, "client" | "onDone">): ComponentChild {
  const words = t().clients;
  const plan = useSignal<SetupReport>();
  const { busy, failure, run } = useAction();
  const send = (apply: boolean): Reply<SetupReport> =>
    api.POST("/api/clients/{program}/undo", { params: { path: { program } }, body: { apply } });

  async function show(): Promise<void> {
    plan.value = await unwrap(send(false));
  }

  return (
    <Panel
      title={words.undoTitle}
      lead={words.undoLead(PROGRAM_NAMES[program])}
      actions={
        <Button busy={busy} aria-expanded={!!plan.value} onClick={() => run(show)}>
          {words.undo}
        </Button>
      }
    >
      <FailureNotice failure={failure} />
      {plan.value && (
        <Form
          submit={words.restore}
          onSubmit={async () => onDone(await change(send(true)))}
          onCancel={() => (plan.value = undefined)}
        >
          <FileChanges of={plan.value} />
          <Notice tone="caution">{words.undoRemoves}</Notice>
        </Form>
      )}
    </Panel>
  );
}
