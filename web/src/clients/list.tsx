import type { ComponentChild } from "preact";
import { useCallback } from "preact/hooks";
import { api, unwrap } from "../api/client";
import type { Client } from "../api/types";
import { joinParts, t } from "../i18n";
import { href } from "../router";
import { setup } from "../state/setup";
import { type Resource, useResource } from "../ui/hooks";
import { LinkRow } from "../ui/list-page";
import { Badge, Notice } from "../ui/notice";
import { PROGRAM_NAMES } from "./programs";

/** The programs that Venia can set up, each with its diagnosis. */
export function useClients(folder?: string): Resource<Client[]> {
  const load = useCallback(
    () => unwrap(api.GET("/api/clients", { params: { query: { folder } } })),
    [folder],
  );
  return useResource(load, setup.value);
}

export function standing({ installed, registered, agent }: Client): string {
  const words = t().clients;
  if (registered) return agent ? words.connectsAs(agent) : words.registered;
  return installed ? words.notSetUp : words.notFound;
}

function ClientRow({ client }: { client: Client }): ComponentChild {
  const { program, registered, findings } = client;
  const name = PROGRAM_NAMES[program];
  return (
    <LinkRow
      to={href("clients", program)}
      icon="program"
      title={registered ? name : t().clients.setUp(name)}
      summary={standing(client)}
    >
      {registered && findings.length > 0 && (
        <Badge tone="caution">{t().clients.toMend(findings.length)}</Badge>
      )}
      {registered && findings.length === 0 && <Badge tone="good">{t().connectors.states.ready}</Badge>}
    </LinkRow>
  );
}

export function ClientList({ clients }: { clients?: Client[] }): ComponentChild {
  return (
    clients && (
      <ul class="list">
        {clients.map((client) => (
          <ClientRow key={client.program} client={client} />
        ))}
      </ul>
    )
  );
}

const PROGRAMS: Client["program"][] = ["claude", "codex", "cursor", "vscode"];

/** Says which programs connect as an agent, or else leads to the easiest way of connecting one. */
export function SetUpFor({ agent }: { agent: string }): ComponentChild {
  const words = t().clients;
  const using = useClients().data?.filter((client) => client.registered && client.agent === agent) ?? [];
  const linkTo = (program: Client["program"]): ComponentChild => (
    <a href={href("clients", program, agent)}>{PROGRAM_NAMES[program]}</a>
  );
  return using.length > 0 ? (
    <Notice tone="good" icon="check">
      {words.usedBy(
        joinParts(
          using.map(({ program }) => linkTo(program)),
          "conjunction",
        ),
      )}
    </Notice>
  ) : (
    <Notice tone="info">{words.easiest(joinParts(PROGRAMS.map(linkTo), "disjunction"))}</Notice>
  );
}
