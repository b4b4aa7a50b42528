import type { ComponentChild } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { CardView } from "../card/card";
import { announcedTo, InboxNotice } from "../found/notices";
import { t } from "../i18n";
import { type Entry, past, queue, tidy, waitingCount } from "../state/cards";
import { connectionLost } from "../state/session";
import type { Setup } from "../state/setup";
import { Button } from "../ui/button";
import { Empty, Folded, Page } from "../ui/layout";
import { Guide, useGuideStep } from "./guide";
import { RunningRules } from "./running";

const CARDS_AT_ONCE = 20;

function Queued({ entry }: { entry: Entry }): ComponentChild {
  return <CardView entry={entry} whenEnded={entry.answeredHere.value ? "shrink" : "hold"} />;
}

function status(): string {
  if (connectionLost.value) return t().inbox.outOfDate;
  return waitingCount.value > 0 ? t().inbox.waiting(waitingCount.value) : t().inbox.nothingWaiting;
}

export function InboxPage({ setup }: { setup: Setup }): ComponentChild {
  const words = t().inbox;
  const step = useGuideStep(setup);
  const ended = queue.value.length - waitingCount.value;
  const unused = queue.value.length === 0 && past.value.length === 0;
  useLayoutEffect(tidy, []);

  if (unused && step === "unknown") return null;
  if (unused && step !== "done" && step !== "unknown") return <Guide setup={setup} step={step} />;
  return (
    <Page
      title={t().nav.inbox}
      lead={status()}
      actions={
        ended > 0 && (
          <Button look="quiet" onClick={tidy}>
            {words.clear(ended)}
          </Button>
        )
      }
    >
      {queue.value.length === 0 && announcedTo(null, setup).length === 0 && (
        <Empty
          icon={connectionLost.value ? "clock" : "check"}
          {...words.empty[connectionLost.value ? "lost" : "clear"]}
        />
      )}
      <Folded items={queue.value} step={CARDS_AT_ONCE} more={words.more}>
        {(entries) => entries.map((entry) => <Queued key={entry.id} entry={entry} />)}
      </Folded>
      <InboxNotice setup={setup} />
      {past.value.length > 0 && (
        <section class="stack tight" aria-label={words.earlier}>
          <p class="divider">{words.earlier}</p>
          {past.value.map((entry) => (
            <CardView key={entry.id} entry={entry} whenEnded="shrink" />
          ))}
        </section>
      )}
      <RunningRules />
    </Page>
  );
}
