import { useSignal } from "@preact/signals";
import type { ComponentChild, ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { t } from "../i18n";
import { href } from "../router";
import { Button } from "./button";
import { Icon, type IconName } from "./icon";

interface BlockProps {
  title: string;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

interface PageProps extends BlockProps {
  parent?: "inbox" | "connectors" | "agents" | "activity";
}

export function Page({ title, lead, actions, parent, children }: PageProps): ComponentChild {
  return (
    <div class="page">
      <header class="heading">
        {parent && (
          <a class="parent" href={href(parent)}>
            <Icon name="back" />
            {t().nav[parent]}
          </a>
        )}
        <h1>{title}</h1>
        {actions && <div class="row">{actions}</div>}
        {lead && <p class="lead">{lead}</p>}
      </header>
      {children}
    </div>
  );
}

export function Panel({ title, lead, actions, children }: BlockProps): ComponentChild {
  const heading = useId();
  return (
    <section class="panel stack" aria-labelledby={heading}>
      <header class="heading">
        <h2 id={heading}>{title}</h2>
        {actions && <div class="row">{actions}</div>}
        {lead && <p class="lead">{lead}</p>}
      </header>
      {children}
    </section>
  );
}

/** A group of things under a quiet heading, below a page's main list. */
export function Aside({ title, lead, children }: BlockProps): ComponentChild {
  const heading = useId();
  return (
    <section class="aside stack tight" aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        {lead && <p class="lead">{lead}</p>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, lead, children }: BlockProps & { icon: IconName }): ComponentChild {
  return (
    <div class="empty">
      <span class="tile">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <p class="muted">{lead}</p>
      {children}
    </div>
  );
}

interface FoldedProps<Item> {
  items: Item[];
  step: number;
  /** Words for how many are left out, such as "12 more fields". */
  more: (count: number) => string;
  children: (shown: Item[]) => ComponentChildren;
}

/** Draws a list of any length a step at a time, and says how much is left. */
export function Folded<Item>({ items, step, more, children }: FoldedProps<Item>): ComponentChild {
  const limit = useSignal(step);
  const left = items.length - limit.value;
  // Growing steps reach the end of a long list in few clicks.
  const next = Math.min(left, limit.value, step * 50);
  return (
    <>
      {children(items.slice(0, limit.value))}
      {left > 0 && (
        <div class="fold">
          <span>{more(left)}</span>
          <Button look="quiet" onClick={() => (limit.value += next)}>
            {next === left ? t().text.showAll : t().text.showMore(next)}
          </Button>
        </div>
      )}
    </>
  );
}
