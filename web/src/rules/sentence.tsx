import type { ComponentChild } from "preact";
import type { Condition, Rule } from "../api/types";
import { joinParts, t } from "../i18n";
import { Name } from "../text/long-text";
import { Visible } from "../text/visible";

export type RuleTerms = Pick<Rule, "agent" | "connector" | "tool" | "kind" | "conditions">;

export function loosens(kind: Rule["kind"]): boolean {
  return kind === "standing" || kind === "always";
}

function code(text: string): ComponentChild {
  return (
    <code>
      <Visible text={text} />
    </code>
  );
}

function clause({ argument, test, values }: Condition): ComponentChild {
  return t().rules.tests[test](code(argument), joinParts(values.map(code), "disjunction"));
}

/** A rule, made or only offered, as one sentence that gives its whole scope. */
export function RuleSentence({ rule }: { rule: RuleTerms }): ComponentChild {
  const words = t().rules;
  const allows = loosens(rule.kind);
  const connector = <strong>{rule.connector}</strong>;
  const tool = rule.tool && (
    <strong>
      <Name text={rule.tool} />
    </strong>
  );
  const deed = tool ? words.oneTool(tool, connector) : (allows ? words.anyChange : words.anyTool)(connector);
  const fixed = rule.conditions.length > 0;
  return (
    <span class="sentence">
      {words.sentences[rule.kind](<strong>{rule.agent}</strong>, deed)}
      {fixed && (allows ? words.onlyWhen : words.when)(joinParts(rule.conditions.map(clause), "conjunction"))}
      {!fixed && allows && words.anyArguments}.{rule.kind === "always" && ` ${words.pausedByOutsideText}`}
    </span>
  );
}
