import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Rule } from "../api/types";
import { t } from "../i18n";
import { change } from "../state/setup";
import { ActionButton } from "../ui/button";
import { Icon, type IconName } from "../ui/icon";
import { Folded } from "../ui/layout";
import type { Tone } from "../ui/notice";
import { TimeLeft } from "../ui/time";
import { RuleSentence } from "./sentence";

const LOOKS: Record<Rule["kind"], { icon: IconName; tone: Tone }> = {
  never: { icon: "stop", tone: "bad" },
  ask: { icon: "inbox", tone: "caution" },
  standing: { icon: "check", tone: "good" },
  always: { icon: "check", tone: "good" },
};

function RuleRow({ rule }: { rule: Rule }): ComponentChild {
  const { icon, tone } = LOOKS[rule.kind];
  const revoke = (): Promise<unknown> =>
    change(api.DELETE("/api/rules/{id}", { params: { path: { id: rule.id } } }));
  return (
    <li class="item rule">
      <span class={`tile tone-${tone}`}>
        <Icon name={icon} />
      </span>
      <p class="grow">
        <RuleSentence rule={rule} />
      </p>
      {rule.expires_at && <TimeLeft until={rule.expires_at} />}
      <ActionButton action={revoke}>{rule.expires_at ? t().rules.end : t().rules.revoke}</ActionButton>
    </li>
  );
}

export function RuleList({ rules, step = 50 }: { rules: Rule[]; step?: number }): ComponentChild {
  return (
    <Folded items={rules} step={step} more={t().rules.more}>
      {(shown) => (
        <ul class="list">
          {shown.map((rule) => (
            <RuleRow key={rule.id} rule={rule} />
          ))}
        </ul>
      )}
    </Folded>
  );
}
