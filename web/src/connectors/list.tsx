import type { ComponentChild } from "preact";
import type { Connector } from "../api/types";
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

export function StateBadge({ state }: Pick<Connector, "state">): ComponentChild {
  return <Badge tone={STATE_TONES[state]}>{t().connectors.states[state]}</Badge>;
}

export function ConnectorsPage({ setup: { connectors } }: { setup: Setup }): ComponentChild {
  const words = t().connectors;
  return (
    <ListPage
      title={t().nav.connectors}
      lead={words.lead}
      add={words.add}
      form={(close) => <AddConnector onAdded={(name) => go("connectors", name)} onCancel={close} />}
    >
      {connectors.map(({ name, kind, state, tool_count, changed_count, agents }) => (
        <LinkRow
          key={name}
          to={href("connectors", name)}
          icon={kind}
          title={name}
          summary={`${words.toolCount(tool_count)} · ${words.usedBy(agents)}`}
        >
          {changed_count > 0 && <Badge tone="caution">{words.toReview(changed_count)}</Badge>}
          <StateBadge state={state} />
        </LinkRow>
      ))}
    </ListPage>
  );
}
