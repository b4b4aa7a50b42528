import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { t } from "../i18n";
import { RuleList } from "../rules/list";
import { rulesInForce } from "../state/setup";
import { unsettleAll } from "../ui/steady";
import { TimeLeft } from "../ui/time";

/** Rules made "for a while". They float in the side bar, or above a phone's tabs, and so move no card. */
export function RunningRules(): ComponentChild {
  const running = rulesInForce.value.filter((rule) => rule.expires_at);
  const open = useSignal(matchMedia("(width >= 48rem)").matches);
  // On a phone, a rule that goes away uncovers whatever button lay beneath it.
  useLayoutEffect(unsettleAll, [running.length]);
  if (running.length === 0) return null;
  const title = t().inbox.running(running.length);
  return (
    <section class="running" aria-label={title}>
      <details open={open.value} onToggle={(event) => (open.value = event.currentTarget.open)}>
        <summary>
          {title}
          {!open.value && <TimeLeft until={Math.max(...running.map((rule) => rule.expires_at ?? 0))} />}
        </summary>
        <RuleList rules={running} step={2} />
      </details>
    </section>
  );
}
