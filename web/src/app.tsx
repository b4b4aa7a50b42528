import type { ComponentChild } from "preact";
import { Entrance } from "./account/entrance";
import { SettingsPage } from "./account/settings";
import { ActivityPage } from "./activity/page";
import { AgentPage } from "./agents/detail";
import { AgentsPage } from "./agents/list";
import { ClientPage } from "./clients/page";
import { ConnectorPage } from "./connectors/detail";
import { ConnectorsPage } from "./connectors/list";
import { FoundPage } from "./found/page";
import { CardPage } from "./inbox/card-page";
import { InboxPage } from "./inbox/page";
import { ProjectsPage } from "./projects/page";
import { type Route, route } from "./router";
import { RulesPage } from "./rules/page";
import { ConnectionBanner, Shell } from "./shell";
import { session } from "./state/session";
import { type Setup, setup } from "./state/setup";

function screen({ section, item, agent }: Route, current: Setup): ComponentChild {
  switch (section) {
    case "cards":
      return item ? <CardPage key={item} id={item} /> : <InboxPage setup={current} />;
    case "connectors":
      return item ? (
        <ConnectorPage key={item} name={item} setup={current} />
      ) : (
        <ConnectorsPage setup={current} />
      );
    case "found":
      return <FoundPage setup={current} />;
    case "projects":
      return <ProjectsPage setup={current} />;
    case "clients":
      return item ? (
        <ClientPage key={item} program={item} agent={agent} setup={current} />
      ) : (
        <AgentsPage setup={current} />
      );
    case "agents":
      return item ? <AgentPage key={item} name={item} setup={current} /> : <AgentsPage setup={current} />;
    case "rules":
      return <RulesPage setup={current} />;
    case "activity":
      return <ActivityPage setup={current} />;
    case "settings":
      return <SettingsPage setup={current} />;
    default:
      return <InboxPage setup={current} />;
  }
}

export function App(): ComponentChild {
  return (
    <>
      <ConnectionBanner />
      {session.value === "signed_in" ? (
        <Shell>{setup.value && screen(route.value, setup.value)}</Shell>
      ) : (
        <Entrance />
      )}
    </>
  );
}
