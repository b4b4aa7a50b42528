import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import { t } from "../i18n";
import { change, rulesInForce, type Setup } from "../state/setup";
import { Button, ConfirmButton } from "../ui/button";
import { Empty, Page, Panel } from "../ui/layout";
import { AddRule } from "./add";
import { RuleList } from "./list";

export function RulesPage({ setup }: { setup: Setup }): ComponentChild {
  const adding = useSignal(false);
  const rules = rulesInForce.value;
  const words = t().rules;
  const canAdd = setup.agents.length > 0 && setup.connectors.length > 0;
  const actions = (
    <>
      {rules.length > 0 && (
        <ConfirmButton
          label={words.revokeAll}
          question={words.revokeAllQuestion}
          consequence={words.revokeAllConsequence}
          action={() => change(api.DELETE("/api/rules"))}
        />
      )}
      {canAdd && (
        <Button icon="plus" aria-expanded={adding.value} onClick={() => (adding.value = !adding.value)}>
          {words.add}
        </Button>
      )}
    </>
  );
  return (
    <Page title={t().nav.rules} lead={words.lead} actions={actions}>
      {adding.value && (
        <Panel title={words.add}>
          <AddRule setup={setup} onClose={() => (adding.value = false)} />
        </Panel>
      )}
      {rules.length > 0 && <RuleList rules={rules} />}
      {rules.length === 0 && !adding.value && (
        <Empty icon="rules" title={words.emptyTitle} lead={canAdd ? words.emptyLead : words.needSetup} />
      )}
    </Page>
  );
}
