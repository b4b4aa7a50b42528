import type { ComponentChild } from "preact";
import { ClientList, useClients } from "../clients/list";
import { announcedTo } from "../found/notices";
import { t } from "../i18n";
import { go, href } from "../router";
import type { Setup } from "../state/setup";
import { Aside } from "../ui/layout";
import { LinkRow, ListPage } from "../ui/list-page";
import { Badge, FailureNotice } from "../ui/notice";
import { AddAgent } from "./add";

export function AgentsPage({ setup }: { setup: Setup }): ComponentChild {
  const { agents, connectors } = setup;
  const { data: clients, failure } = useClients();
  const words = t().agents;
  return (
    <ListPage
      title={t().nav.agents}
      lead={words.lead}
      add={words.add}
      form={(close) => (
        <AddAgent connectors={connectors} onAdded={(name) => go("agents", name)} onCancel={close} />
      )}
      footer={
        <Aside title={t().clients.title} lead={t().clients.lead}>
          <FailureNotice failure={failure} />
          <ClientList clients={clients} />
        </Aside>
      }
    >
      {agents.map(({ name, connectors: granted, asks }) => (
        <LinkRow
          key={name}
          to={href("agents", name)}
          icon="agents"
          title={name}
          summary={words.uses(granted)}
        >
          {announcedTo(name, setup).length > 0 && (
            <Badge tone="info">{t().notices.badge(announcedTo(name, setup).length)}</Badge>
          )}
          {asks !== "changes" && <Badge>{words.asksBadges[asks]}</Badge>}
        </LinkRow>
      ))}
    </ListPage>
  );
}
