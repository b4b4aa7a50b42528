import type { ComponentChild } from "preact";
import { AddAgent } from "../agents/add";
import { Connect, freshToken } from "../agents/connect";
import { Grants } from "../agents/grants";
import { api, unwrap } from "../api/client";
import type { Line } from "../api/types";
import { AddConnector } from "../connectors/add";
import { t } from "../i18n";
import { guide } from "../state/preferences";
import type { Setup } from "../state/setup";
import { Button } from "../ui/button";
import { useResource } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Page } from "../ui/layout";

const STEPS = ["connector", "agent", "client"] as const;
type Step = (typeof STEPS)[number];

const latestLine = (): Promise<Line[]> =>
  unwrap(api.GET("/api/activity", { params: { query: { limit: 1 } } }));

/** What a newcomer has still to do, read from what exists. */
export function useGuideStep({ connectors, agents }: Setup): Step | "done" | "unknown" {
  const { data: lines, failure } = useResource(latestLine);
  if (guide.value === "hidden" || failure) return "done";
  if (!lines) return "unknown";
  if (lines.length > 0) return "done";
  if (agents.every((agent) => agent.connectors.length === 0)) {
    // A connector is listed while it is still being added, and its form must stay in case that fails.
    return connectors.some((connector) => connector.state === "ready") ? "agent" : "connector";
  }
  return freshToken.value || agents.every((agent) => agent.tokens === 0) ? "client" : "done";
}

function StepForm({ setup, step }: { setup: Setup; step: Step }): ComponentChild {
  const agent = setup.agents.find((each) => each.connectors.length > 0) ?? setup.agents[0];
  if (step === "connector") return <AddConnector />;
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
    </Page>
  );
}
