import type { ComponentChild } from "preact";
import { AddAgent } from "../agents/add";
import { Connect, freshToken } from "../agents/connect";
import { Grants } from "../agents/grants";
import { api, unwrap } from "../api/client";
import type { Line } from "../api/types";
import { ClientList, useClients } from "../clients/list";
import { AddConnector } from "../connectors/add";
import { ConnectorRow } from "../connectors/list";
import { importUnsettled } from "../found/candidates";
import { InboxNotice } from "../found/notices";
import { FoundLink } from "../found/page";
import { t } from "../i18n";
import { go } from "../router";
import { guide } from "../state/preferences";
import { setup as latestSetup, type Setup } from "../state/setup";
import { Button } from "../ui/button";
import { useResource } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Aside, Page } from "../ui/layout";

const STEPS = ["connector", "agent", "client"] as const;
type Step = (typeof STEPS)[number];

const latestLine = (): Promise<Line[]> =>
  unwrap(api.GET("/api/activity", { params: { query: { limit: 1 } } }));

/** What a newcomer has still to do, read from what exists. */
export function useGuideStep({ connectors, agents }: Setup): Step | "done" | "unknown" {
  const { data: lines, failure } = useResource(latestLine);
  const clients = useClients();
  if (guide.value === "hidden" || failure || lines?.length) return "done";
  if (!lines || !(clients.data || clients.failure)) return "unknown";
  if (importUnsettled.value) return "connector";
  if (agents.every((agent) => agent.connectors.length === 0)) {
    // A connector is listed while it is still being added, and its form must stay in case that fails.
    return connectors.some((connector) => connector.state === "ready") ? "agent" : "connector";
  }
  const connected = agents.some((agent) => agent.tokens > 0) || clients.data?.some((each) => each.registered);
  return freshToken.value || !connected ? "client" : "done";
}

/** One that is kept but not ready, such as a service that wants a sign-in, is mended on its own page. */
function mendIfNeeded(name: string): void {
  const added = latestSetup.value?.connectors.find((each) => each.name === name);
  if (added?.state !== "ready") go("connectors", name);
}

function FirstConnector({ setup: { connectors } }: { setup: Setup }): ComponentChild {
  return (
    <div class="stack">
      <AddConnector onAdded={mendIfNeeded} />
      <ul class="list">
        {connectors
          .filter(({ state }) => state === "failed")
          .map((connector) => (
            <ConnectorRow key={connector.name} connector={connector} />
          ))}
        <FoundLink />
      </ul>
    </div>
  );
}

/** Setting a program up makes its agent, connects it and can bring its servers: all three steps at once. */
function Shortcut(): ComponentChild {
  const clients = useClients().data?.filter((client) => client.installed) ?? [];
  if (clients.length === 0 || clients.some((client) => client.registered)) return null;
  return (
    <>
      <Aside {...t().guide.shortcut}>
        <ClientList clients={clients} />
      </Aside>
      <p class="divider">{t().guide.byHand}</p>
    </>
  );
}

function StepForm({ setup, step }: { setup: Setup; step: Step }): ComponentChild {
  const agent = setup.agents.find((each) => each.connectors.length > 0) ?? setup.agents[0];
  if (step === "connector") return <FirstConnector setup={setup} />;
  if (!agent) return <AddAgent connectors={setup.connectors} firstRun />;
  if (step === "agent") return <Grants agent={agent} connectors={setup.connectors} />;
  return <Connect agent={agent} setup={setup} />;
}

export function Guide({ setup, step }: { setup: Setup; step: Step }): ComponentChild {
  const words = t().guide;
  const reached = STEPS.indexOf(step);
  return (
    <Page
      title={words.title}
      lead={words.lead}
      actions={
        <Button look="quiet" onClick={() => (guide.value = "hidden")}>
          {words.skip}
        </Button>
      }
    >
      {step !== "client" && <Shortcut />}
      <ol class="list steps">
        {STEPS.map((each, index) => (
          <li key={each} aria-current={each === step ? "step" : undefined}>
            <span class={index < reached ? "tile tone-good" : "tile"}>
              {index < reached ? <Icon name="check" /> : index + 1}
            </span>
            <div>
              <h2>{words.steps[each]}</h2>
              {index >= reached && <p class="muted">{words.hints[each]}</p>}
            </div>
            {each === step && (
              <div class="step-form">
                <StepForm setup={setup} step={step} />
              </div>
            )}
          </li>
        ))}
      </ol>
      <InboxNotice setup={setup} />
    </Page>
  );
}
