import { useSignal } from "@preact/signals";
import { type Change, diffLines } from "diff";
import type { ComponentChild } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { api } from "../api/client";
import { t } from "../i18n";
import { LongText, Name } from "../text/long-text";
import { ActionButton, Button } from "../ui/button";
import { Folded, Panel } from "../ui/layout";
import { Badge } from "../ui/notice";
import { useSteady } from "../ui/steady";
import type { ConnectorProps } from "./use-connector";

const CONTEXT_LINES = 2;
/** Past this many differing lines the search for a short diff is slow, and both versions are shown whole. */
const MOST_EDITS = 400;

type Hunk = Pick<Change, "value"> & Partial<Pick<Change, "added" | "removed">>;

function Unchanged({ text }: { text: string }): ComponentChild {
  const open = useSignal(false);
  const lines = text.split("\n");
  const skipped = lines.length - 2 * CONTEXT_LINES;
  if (open.value || skipped < 3) return <LongText look="code" text={text} />;
  return (
    <>
      <LongText look="code" text={lines.slice(0, CONTEXT_LINES).join("\n")} />
      <div class="fold">
        <span>{t().changes.unchanged(skipped)}</span>
        <Button look="quiet" onClick={() => (open.value = true)}>
          {t().text.showAll}
        </Button>
      </div>
      <LongText look="code" text={lines.slice(-CONTEXT_LINES).join("\n")} />
    </>
  );
}

function HunkView({ hunk: { value, added, removed } }: { hunk: Hunk }): ComponentChild {
  const text = value.replace(/\n$/, "");
  if (!added && !removed)
    return (
      <div class="hunk">
        <Unchanged text={text} />
      </div>
    );
  return (
    <div class={added ? "hunk added tone-good" : "hunk removed tone-bad"}>
      <span class="unseen">{added ? t().changes.added : t().changes.removed}</span>
      <LongText look="code" text={text} />
    </div>
  );
}

function Diff({ before, after }: { before: string; after: string }): ComponentChild {
  const hunks = useMemo<Hunk[]>(
    () =>
      diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? [
        { value: before, removed: true },
        { value: after, added: true },
      ],
    [before, after],
  );
  return (
    <div class="sheet">
      {hunks.map((hunk, index) => (
        <HunkView key={index} hunk={hunk} />
      ))}
    </div>
  );
}

/** Definitions that differ from those the owner accepted. Accept names the very update on show. */
export function Changes({ connector, apply, update }: ConnectorProps & { update: string }): ComponentChild {
  const words = t().changes;
  const changed = connector.tools.flatMap(({ name, change }) => (change ? [{ name, ...change }] : []));
  const footer = useRef<HTMLDivElement>(null);
  const steady = useSteady(footer, update);
  const accept = (): Promise<void> =>
    apply(
      api.POST("/api/connectors/{name}/accept", {
        params: { path: { name: connector.name } },
        body: { update },
      }),
    );
  return (
    <Panel title={words.title(changed.length)} lead={words.lead}>
      <Folded items={changed} step={10} more={t().tools.more}>
        {(shown) =>
          shown.map(({ name, before, after }) => (
            <div key={name} class="stack tight">
              <h3 class="row">
                <code>
                  <Name text={name} />
                </code>
                <Badge tone="caution">{before ? t().tools.changed : t().tools.added}</Badge>
              </h3>
              <Diff before={before ?? ""} after={after} />
            </div>
          ))
        }
      </Folded>
      <div ref={footer} class="row">
        <ActionButton look="primary" disabled={!steady} action={accept}>
          {words.accept}
        </ActionButton>
      </div>
    </Panel>
  );
}
