import type { ComponentChild } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Call, Card } from "../api/types";
import { t } from "../i18n";
import { href } from "../router";
import { type Entry, isOpen } from "../state/cards";
import { Name } from "../text/long-text";
import { toWords } from "../text/words";
import { Icon } from "../ui/icon";
import { useSteady } from "../ui/steady";
import { Moment, TimeLeft } from "../ui/time";
import { Answers } from "./answers";
import { CallView } from "./call";
import { Ending } from "./ending";
import { requestOf } from "./requests";

/** Made from the tool's name, which is what gets called, and not from the title it claims. */
function Headline({ card, call }: { card: Card; call: Call }): ComponentChild {
  const request = requestOf(call.tool);
  if (request) return t().card.requests[request](card.state === "open", <strong>{call.connector}</strong>);
  const words = toWords(call.tool);
  return t().card.headline({
    open: card.state === "open",
    words,
    action: (
      <strong>
        <Name text={words} />
      </strong>
    ),
    connector: <strong>{call.connector}</strong>,
  });
}

function Byline({ card }: { card: Card }): ComponentChild {
  return (
    <div class="byline">
      <Icon name="agents" />
      <span class="grow">
        <strong>{card.agent}</strong> {card.client && t().card.via(<Name text={card.client} />)}
      </span>
      {card.state === "open" ? (
        <TimeLeft until={card.expires_at} />
      ) : (
        <Moment at={card.answered_at ?? card.created_at} />
      )}
    </div>
  );
}

interface CardViewProps {
  entry: Entry;
  /** Once it has ended, it shrinks to a receipt, or holds its height so that no card below it moves. */
  whenEnded?: "shrink" | "hold";
}

export function CardView({ entry, whenEnded }: CardViewProps): ComponentChild {
  const card = entry.card.value;
  const open = isOpen(entry);
  const folded = !open && whenEnded === "shrink";
  const article = useRef<HTMLElement>(null);
  const footer = useRef<HTMLDivElement>(null);
  const heading = useId();
  const steady = useSteady(article, [entry.edit.value?.mode, card.pending].join());

  // Read while rendering, since only now does the page still show the card as it was.
  const held = useRef({ height: 0, focus: false });
  if (!open && article.current?.classList.contains("open")) {
    held.current = {
      height: article.current.getBoundingClientRect().height,
      focus: article.current.contains(document.activeElement),
    };
  }
  useLayoutEffect(() => {
    if (!open && held.current.focus) footer.current?.focus({ preventScroll: true });
    if (folded && held.current.focus) article.current?.scrollIntoView({ block: "nearest" });
  }, [open, folded]);
  const keepsHeight = !open && whenEnded === "hold" && held.current.height > 0;

  const [call] = card.calls;
  if (!call) return null;
  return (
    <article
      ref={article}
      class={`card ${open ? "open" : "ended"} ${folded ? "brief" : ""}`}
      style={{ minHeight: keepsHeight ? `${held.current.height}px` : undefined }}
      aria-labelledby={heading}
    >
      <div class="question">
        <header>
          <Byline card={card} />
          <h2 id={heading}>
            <Headline card={card} call={call} />
          </h2>
          {folded && <a href={href("cards", card.id)}>{t().card.details}</a>}
        </header>
        {!folded && <CallView entry={entry} call={call} />}
      </div>
      <div ref={footer} class="answer" tabIndex={-1}>
        {open && <Answers entry={entry} call={call} steady={steady} />}
        <div role="status">{!open && <Ending entry={entry} call={call} cramped={keepsHeight} />}</div>
      </div>
    </article>
  );
}
