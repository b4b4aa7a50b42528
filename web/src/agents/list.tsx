import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { go, href } from "../router";
import type { Setup } from "../state/setup";
import { LinkRow, ListPage } from "../ui/list-page";
import { Badge } from "../ui/notice";
import { AddAgent } from "./add";

export function AgentsPage({ setup: { agents, connectors } }: { setup: Setup }): ComponentChild {
  const words = t().agents;
  return (
    <ListPage
      title={t().nav.agents}
      lead={words.lead}
      add={words.add}
      form={(close) => (
        <AddAgent connectors={connectors} onAdded={(name) => go("agents", name)} onCancel={close} />
      )}
    >
      {agents.map(({ name, connectors: granted, asks }) => (
        <LinkRow
          key={name}
          to={href("agents", name)}
          icon="agents"
          title={name}
          summary={words.uses(granted)}
        >
          {asks !== "changes" && <Badge>{words.asksBadges[asks]}</Badge>}
        </LinkRow>
      ))}
    </ListPage>
  );
}
