import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import type { Condition, Rule } from "../api/types";
import { joinParts, t } from "../i18n";
import { Name } from "../text/long-text";
import { Button } from "../ui/button";

const SERIES_AT_ONCE = 20;
const LONGEST_VALUE = 2000;

export type RuleTerms = Pick<Rule, "agent" | "connector" | "tool" | "kind" | "conditions">;

export function loosens(kind: Rule["kind"]): boolean {
  return kind === "standing" || kind === "always";
}

interface SeriesProps<Item> {
  items: Item[];
  type: Intl.ListFormatType;
  each: (item: Item) => ComponentChild;
}

/** "a, b or c". A call can name any number of recipients, so a long series ends in a way to see more. */
function Series<Item>({ items, type, each }: SeriesProps<Item>): ComponentChild {
  const limit = useSignal(SERIES_AT_ONCE);
  const parts = items.slice(0, limit.value).map(each);
  const left = items.length - parts.length;
  if (left > 0) {
    parts.push(
      <Button look="quiet" onClick={() => (limit.value += 10 * SERIES_AT_ONCE)}>
        {t().rules.others(left)}
      </Button>,
    );
  }
  return joinParts(parts, type);
}

function code(text: string): ComponentChild {
  return (
    <code>
      <Name text={text} limit={LONGEST_VALUE} />
    </code>
  );
}

function clause({ argument, test, values }: Condition): ComponentChild {
  return t().rules.tests[test](code(argument), <Series items={values} type="disjunction" each={code} />);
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
      {fixed &&
        (allows ? words.onlyWhen : words.when)(
          <Series items={rule.conditions} type="conjunction" each={clause} />,
        )}
      {!fixed && allows && words.anyArguments}.{rule.kind === "always" && ` ${words.pausedByOutsideText}`}
    </span>
  );
}
