import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Connector, Rule, Tool } from "../api/types";
import { t } from "../i18n";
import { RuleList } from "../rules/list";
import { RuleSentence, type RuleTerms } from "../rules/sentence";
import { change, rulesInForce } from "../state/setup";
import { ActionButton, Button } from "../ui/button";
import { Checkbox } from "../ui/form";
import { useAction } from "../ui/hooks";
import { FailureNotice, Notice } from "../ui/notice";

interface UnaskedProps {
  connector: Connector;
  tool: Tool;
}

function alwaysAsks({ effect, secret }: Tool): boolean {
  return effect === "destructive" || secret !== "none";
}

function rulesAbout({ name, agents }: Connector, tool: Tool): Rule[] {
  return rulesInForce.value.filter(
    (rule) =>
      rule.connector === name && agents.includes(rule.agent) && (rule.tool ?? tool.name) === tool.name,
  );
}

/** A rule of the kind made here: for one tool, lasting, and fixing nothing. */
function isBlanket({ kind, tool, conditions, expires_at }: Rule): boolean {
  return kind === "standing" && tool !== null && conditions.length === 0 && !expires_at;
}

export function runsUnasked(connector: Connector, tool: Tool): boolean {
  return !alwaysAsks(tool) && rulesAbout(connector, tool).some(isBlanket);
}

/** Ticking only spells out the risk. The rule is made by the button beneath. */
function ForAgent({ terms, made }: { terms: RuleTerms; made: Rule[] }): ComponentChild {
  const words = t().unasked;
  const weighing = useSignal(false);
  const { failure, run } = useAction();

  async function allow(): Promise<void> {
    await change(api.POST("/api/rules", { body: terms }));
    weighing.value = false;
  }

  async function revoke(): Promise<void> {
    for (const { id } of made) await change(api.DELETE("/api/rules/{id}", { params: { path: { id } } }));
  }

  function toggle(): void {
    if (made.length > 0) void run(revoke);
    else weighing.value = !weighing.value;
  }

  return (
    <>
      <Checkbox label={terms.agent} to={{ value: made.length > 0, set: toggle }} />
      {weighing.value && made.length === 0 && (
        <div role="alert">
          <Notice tone="bad">
            <p>
              <RuleSentence rule={terms} />
            </p>
            <p>{words.risk}</p>
            <div class="row">
              <ActionButton look="danger" action={allow}>
                {words.accept}
              </ActionButton>
              <Button onClick={() => (weighing.value = false)}>{t().cancel}</Button>
            </div>
          </Notice>
        </div>
      )}
      <FailureNotice failure={failure} />
    </>
  );
}

export function Unasked({ connector, tool }: UnaskedProps): ComponentChild {
  const words = t().unasked;
  if (alwaysAsks(tool)) return <p class="hint">{words.notOffered}</p>;
  const rules = rulesAbout(connector, tool);
  const others = rules.filter((rule) => !isBlanket(rule));
  return (
    <fieldset class="stack tight">
      <legend>{t().rules.kinds.standing}</legend>
      {connector.agents.map((agent) => (
        <ForAgent
          key={agent}
          terms={{ agent, connector: connector.name, tool: tool.name, kind: "standing", conditions: [] }}
          made={rules.filter((rule) => rule.agent === agent && isBlanket(rule))}
        />
      ))}
      {connector.agents.length === 0 && <p class="hint">{words.noAgents}</p>}
      {tool.effect === "read" && <p class="hint">{words.onlyReads}</p>}
      {others.length > 0 && (
        <>
          <p class="hint">{words.otherRules}</p>
          <RuleList rules={others} />
        </>
      )}
    </fieldset>
  );
}
