import type { ComponentChild } from "preact";
import { useRef } from "preact/hooks";
import { api } from "../api/client";
import { PROGRAM_NAMES } from "../clients/programs";
import { joinParts, t } from "../i18n";
import { href, type Section } from "../router";
import { change, type Setup } from "../state/setup";
import { ActionButton } from "../ui/button";
import { Panel } from "../ui/layout";
import { useSteady } from "../ui/steady";

/** The new connectors that an agent's box, or for `null` the inbox, has to tell of. */
export function announcedTo(agent: string | null, { notices }: Setup): string[] {
  return notices.find((notice) => notice.agent === agent)?.connectors ?? [];
}

function dismiss(agent: string | null, connectors: string[]): Promise<unknown> {
  return change(api.POST("/api/notices/dismiss", { body: { agent, connectors } }));
}

function links(section: Section, names: string[], type: Intl.ListFormatType): ComponentChild {
  return joinParts(
    names.map((name) => (
      <a key={name} href={href(section, name)}>
        {name}
      </a>
    )),
    type,
  );
}

export function InboxNotice({ setup }: { setup: Setup }): ComponentChild {
  const words = t().notices;
  const names = announcedTo(null, setup);
  const agents = setup.notices.flatMap(({ agent }) => agent ?? []);
  if (names.length === 0) return null;
  return (
    <Panel
      title={words.title(names.length)}
      actions={<ActionButton action={() => dismiss(null, names)}>{words.dismiss}</ActionButton>}
    >
      <p>{links("connectors", names, "conjunction")}</p>
      <p class="muted">
        {words.nothingOn} {agents.length > 0 && words.decideIn(links("agents", agents, "disjunction"))}
      </p>
    </Panel>
  );
}

function Lines({ agent, names, setup }: { agent: string; names: string[]; setup: Setup }): ComponentChild {
  const words = t().notices;
  const list = useRef<HTMLUListElement>(null);
  // When a line goes, the next one's Allow slides under the pointer.
  const steady = useSteady(list, names.join());
  const allow = (name: string): Promise<unknown> =>
    change(
      api.POST("/api/agents/{name}/grants", { params: { path: { name: agent } }, body: { grant: [name] } }),
    );
  return (
    <ul ref={list} class="entries">
      {setup.connectors
        .filter(({ name }) => names.includes(name))
        .map(({ name, host, tool_count }) => (
          <li key={name}>
            <div class="row">
              <span class="grow">
                <a href={href("connectors", name)}>{name}</a>
                <span class="summary">
                  {t().connectors.toolCount(tool_count)}
                  {host && ` · ${t().connectors.borrowedFrom(PROGRAM_NAMES[host])}`}
                </span>
              </span>
              <div class="row">
                <ActionButton look="primary" disabled={!steady} action={() => allow(name)}>
                  {words.allow}
                </ActionButton>
                <ActionButton disabled={!steady} action={() => dismiss(agent, [name])}>
                  {words.notNow}
                </ActionButton>
              </div>
            </div>
          </li>
        ))}
    </ul>
  );
}

export function AgentNotice({ agent, setup }: { agent: string; setup: Setup }): ComponentChild {
  const names = announcedTo(agent, setup);
  return (
    names.length > 0 && (
      <Panel title={t().notices.title(names.length)} lead={t().notices.meaning(agent)}>
        <Lines agent={agent} names={names} setup={setup} />
      </Panel>
    )
  );
}
