import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useRef } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "../ui/button";
import { Visible } from "./visible";

const HEAD = { characters: 900, lines: 12 };
const TAIL = { characters: 240, lines: 3 };
const NAME_LENGTH = 200;
/** The most that is drawn at once. */
const PART = 30_000;

/** Moves a cut that would fall inside a surrogate pair or a CRLF. */
function safeCut(text: string, index: number): number {
  const splits = (text.codePointAt(index - 1) ?? 0) > 0xffff || text.slice(index - 1, index + 1) === "\r\n";
  return splits ? index + 1 : index;
}

/** Where the folded middle of `text` starts and ends, unless it is too short to be worth folding. */
function middleOf(text: string): [number, number] | undefined {
  const head = text.slice(0, HEAD.characters).split("\n").slice(0, HEAD.lines).join("\n");
  const tail = text.slice(-TAIL.characters).split("\n").slice(-TAIL.lines).join("\n");
  const [from, to] = [safeCut(text, head.length), safeCut(text, text.length - tail.length)];
  const worthFolding = to - from > TAIL.characters || text.slice(from, to).split("\n").length > HEAD.lines;
  return worthFolding ? [from, to] : undefined;
}

interface LongTextProps {
  text: string;
  look?: "prose" | "code";
}

/** Text of any length. Folded, it shows its start and its end; unfolded, all of it, in parts if huge. */
export function LongText({ text, look = "prose" }: LongTextProps): ComponentChild {
  const part = useSignal<number>();
  const box = useRef<HTMLDivElement>(null);
  const middle = middleOf(text);
  const parts = Math.ceil(text.length / PART);

  function turnTo(next: number | undefined): void {
    part.value = next;
    box.current?.focus({ preventScroll: true });
    if ((box.current?.getBoundingClientRect().top ?? 0) < 0) box.current?.scrollIntoView();
  }

  function folded([from, to]: [number, number]): ComponentChild {
    return (
      <>
        <Visible text={text.slice(0, from)} />
        <div class="fold">
          <span>{t().text.moreCharacters(to - from)}</span>
          <Button look="quiet" onClick={() => turnTo(0)}>
            {parts > 1 ? t().text.readInParts(parts) : t().text.showAll}
          </Button>
        </div>
        <Visible text={text.slice(to)} />
      </>
    );
  }

  function unfolded(index: number): ComponentChild {
    const [from, to] = [safeCut(text, index * PART), safeCut(text, (index + 1) * PART)];
    return (
      <>
        <Visible text={text.slice(from, to)} />
        <div class={parts > 1 ? "fold pager" : "fold"}>
          <span>{parts > 1 && t().text.part(index + 1, parts, Math.max(0, text.length - to))}</span>
          {parts > 1 && (
            <>
              <Button look="quiet" disabled={index === 0} onClick={() => turnTo(index - 1)}>
                {t().text.previous}
              </Button>
              <Button look="quiet" disabled={index === parts - 1} onClick={() => turnTo(index + 1)}>
                {t().text.next}
              </Button>
            </>
          )}
          <Button look="quiet" onClick={() => turnTo(undefined)}>
            {t().text.showLess}
          </Button>
        </div>
      </>
    );
  }

  return (
    <div ref={box} class={`text ${look}`} tabIndex={-1}>
      {!middle && <Visible text={text} />}
      {middle && (part.value === undefined ? folded(middle) : unfolded(Math.min(part.value, parts - 1)))}
    </div>
  );
}

/** A name or value inside a sentence. An overlong one is cut, and says by how much. */
export function Name({ text, limit = NAME_LENGTH }: { text: string; limit?: number }): ComponentChild {
  const cut = safeCut(text, limit);
  return (
    <>
      <Visible text={text.slice(0, cut)} />
      {text.length > cut && <mark>{t().text.moreCharacters(text.length - cut)}</mark>}
    </>
  );
}
