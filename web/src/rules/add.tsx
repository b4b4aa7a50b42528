import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Condition, Rule } from "../api/types";
import { useConnector } from "../connectors/use-connector";
import { t } from "../i18n";
import { change, type Setup } from "../state/setup";
import { revealed } from "../text/visible";
import { bind, Checkbox, Form, named, optionsOf, Radios, Rows, Select, TextField } from "../ui/form";
import { Notice } from "../ui/notice";
import { loosens, RuleSentence, type RuleTerms } from "./sentence";

interface ConditionRow {
  argument: string;
  test: Condition["test"];
  value: string;
}

const BLANK_ROW: ConditionRow = { argument: "", test: "equals", value: "" };

/** Rows that test one argument in one way are alternatives. */
function toConditions(rows: ConditionRow[]): Condition[] {
  const conditions: Condition[] = [];
  for (const { argument, test, value } of rows) {
    const name = argument.trim();
    const same = conditions.find((each) => each.argument === name && each.test === test);
    if (same) same.values.push(value);
    else if (name) conditions.push({ argument: name, test, values: [value] });
  }
  return conditions;
}

export function AddRule({ setup, onClose }: { setup: Setup; onClose: () => void }): ComponentChild {
  const words = t().rules;
  const agent = useSignal(setup.agents[0]?.name ?? "");
  const connector = useSignal(setup.connectors[0]?.name ?? "");
  const tool = useSignal("");
  const kind = useSignal<Rule["kind"]>("ask");
  const rows = useSignal<ConditionRow[]>([]);
  const riskAccepted = useSignal(false);
  const tools = useConnector(connector.value).data?.tools ?? [];

  const rule: RuleTerms = {
    agent: agent.value,
    connector: connector.value,
    tool: tool.value || null,
    kind: kind.value,
    conditions: toConditions(rows.value),
  };
  const fixesNothing = rule.kind === "standing" && rule.conditions.length === 0;
  const toolOptions = [
    { value: "", label: loosens(kind.value) ? words.everyChange : words.everyTool },
    ...tools.map(({ name }) => ({ value: name, label: revealed(name) })),
  ];

  function chooseConnector(name: string): void {
    connector.value = name;
    tool.value = "";
  }

  async function save(): Promise<void> {
    await change(api.POST("/api/rules", { body: rule }));
    onClose();
  }

  return (
    <Form
      submit={words.save}
      onSubmit={save}
      onCancel={onClose}
      disabled={fixesNothing && !riskAccepted.value}
    >
      <div class="fields">
        <Select label={t().agent} options={named(setup.agents)} to={bind(agent)} />
        <Select
          label={t().connector}
          options={named(setup.connectors)}
          to={{ value: connector.value, set: chooseConnector }}
        />
        <Select label={words.tool} options={toolOptions} to={bind(tool)} />
      </div>
      <Radios label={words.kind} options={optionsOf(words.kinds, words.kindHints)} to={bind(kind)} />
      <Rows to={bind(rows)} blank={BLANK_ROW} add={words.addCondition}>
        {(field) => (
          <>
            <TextField
              label={words.argument}
              class="mono"
              placeholder="channel"
              required
              to={field("argument")}
            />
            <Select label={words.test} options={optionsOf(words.testNames)} to={field("test")} />
            <TextField label={t().value} class="mono" required to={field("value")} />
          </>
        )}
      </Rows>
      <Notice icon="rules">
        <RuleSentence rule={rule} />
      </Notice>
      {fixesNothing && (
        <Notice tone="bad">
          <p>{words.risk}</p>
          <Checkbox label={words.acceptRisk} to={bind(riskAccepted)} />
        </Notice>
      )}
    </Form>
  );
}
