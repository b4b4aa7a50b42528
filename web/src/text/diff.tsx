import { useSignal } from "@preact/signals";
import { type Change, diffLines } from "diff";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "../ui/button";
import { LongText } from "./long-text";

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

function hunkViews(hunks: Hunk[]): ComponentChild {
  return hunks.map((hunk, index) => <HunkView key={index} hunk={hunk} />);
}

export function Diff({ before, after }: { before: string; after: string }): ComponentChild {
  const hunks = useMemo<Hunk[]>(
    () =>
      diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? [
        { value: before, removed: true },
        { value: after, added: true },
      ],
    [before, after],
  );
  return <div class="sheet">{hunkViews(hunks)}</div>;
}

/** Gathers the lines of a unified diff into runs of one kind. */
function runsOf(diff: string): Hunk[] {
  const runs: (Hunk & { sign: string })[] = [];
  for (const line of diff
    .slice(Math.max(0, diff.search(/^@@/m)))
    .trimEnd()
    .split("\n")) {
    const sign = line.charAt(0);
    if (sign === "\\") continue;
    const value = sign === "@" ? "⋯\n" : `${line.slice(1)}\n`;
    const last = runs.at(-1);
    if (last?.sign === sign) last.value += value;
    else if (last || sign !== "@") runs.push({ sign, value, added: sign === "+", removed: sign === "-" });
  }
  return runs;
}

/** The change to one file, from its unified diff. */
export function FileDiff({ file, diff }: { file: string; diff: string }): ComponentChild {
  return (
    <figure class="snippet">
      <figcaption class="file">
        <LongText look="code" text={file} />
      </figcaption>
      {hunkViews(runsOf(diff))}
    </figure>
  );
}
