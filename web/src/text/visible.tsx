import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { findHidden, type Hidden } from "./hidden";

const FIRST_TAG = 0xe0000;

function describe({ kind, text }: Hidden): string {
  const points = Array.from(text, (character) => character.codePointAt(0) ?? 0);
  if (kind === "blanks") return t().text.blanks(points.length);
  // Tag characters mirror ASCII, so they can spell a whole sentence that only a model reads.
  if (kind === "tags")
    return t().text.tags(String.fromCodePoint(...points.map((point) => point - FIRST_TAG)));
  const code = `U+${points[0]?.toString(16).toUpperCase().padStart(4, "0")}`;
  return points.length > 1 ? `${code} ×${points.length}` : code;
}

/** `text` in pieces, with `mark` standing in for whatever is hidden in it. */
function reveal<Mark>(text: string, mark: (description: string) => Mark): (string | Mark)[] {
  const pieces: (string | Mark)[] = [];
  let from = 0;
  for (const hidden of findHidden(text)) {
    pieces.push(text.slice(from, hidden.index), mark(describe(hidden)));
    if (hidden.text.includes("\n")) pieces.push("\n");
    from = hidden.index + hidden.text.length;
  }
  return [...pieces, text.slice(from)];
}

/** For places that take no markup, such as an option or an accessible name. */
export function revealed(text: string): string {
  return reveal(text, (description) => `[${description}]`).join("");
}

/** Text from a model, client or connector: never markup, nothing hidden, no effect on its neighbours. */
export function Visible({ text }: { text: string }): ComponentChild {
  return (
    <bdi dir="ltr">
      {reveal(text, (description) => (
        <mark>{description}</mark>
      ))}
    </bdi>
  );
}
