import type { ComponentChild } from "preact";
import type { Connector } from "../api/types";
import { PROGRAM_NAMES } from "../clients/programs";
import { FoundLink } from "../found/page";
import { t } from "../i18n";
import { go, href } from "../router";
import type { Setup } from "../state/setup";
import { LinkRow, ListPage } from "../ui/list-page";
import { Badge, type Tone } from "../ui/notice";
import { AddConnector } from "./add";

const STATE_TONES: Record<Connector["state"], Tone> = {
  starting: "info",
  ready: "good",
  failed: "bad",
  off: "neutral",
};

function needsSignIn({ failure }: Connector): boolean {
  return failure?.code === "sign_in" || failure?.code === "host_sign_in";
}

export function StateBadge({ connector }: { connector: Connector }): ComponentChild {
  const { state } = connector;
  if (needsSignIn(connector)) return <Badge tone="caution">{t().found.states.needs_sign_in}</Badge>;
  return <Badge tone={STATE_TONES[state]}>{t().connectors.states[state]}</Badge>;
}

export function ConnectorRow({ connector }: { connector: Connector }): ComponentChild {
  const words = t().connectors;
  const { name, kind, host, tool_count, changed_count, agents, sign_in } = connector;
  const facts = [
    words.toolCount(tool_count),
    host && words.borrowedFrom(PROGRAM_NAMES[host]),
    words.usedBy(agents),
  ];
  return (
    <LinkRow
      to={href("connectors", name)}
      icon={kind}
      title={name}
      summary={facts.filter(Boolean).join(" · ")}
    >
      {changed_count > 0 && <Badge tone="caution">{words.toReview(changed_count)}</Badge>}
      {sign_in?.wants_more && <Badge tone="caution">{t().signIn.wantsMoreBadge}</Badge>}
      <StateBadge connector={connector} />
    </LinkRow>
  );
}

export function ConnectorsPage({ setup: { connectors, projects } }: { setup: Setup }): ComponentChild {
  const words = t().connectors;
  return (
    <ListPage
      title={t().nav.connectors}
      lead={words.lead}
      add={words.add}
      form={(close) => <AddConnector onAdded={(name) => go("connectors", name)} onCancel={close} />}
      footer={
        <ul class="list aside">
          <FoundLink />
          <LinkRow
            to={href("projects")}
            icon="project"
            title={t().projects.title}
            summary={t().projects.summary(projects.length)}
          />
        </ul>
      }
    >
      {connectors.map((connector) => (
        <ConnectorRow key={connector.name} connector={connector} />
      ))}
    </ListPage>
  );
}
