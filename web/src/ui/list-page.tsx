import { useSignal } from "@preact/signals";
import type { ComponentChild, ComponentChildren } from "preact";
import { Button } from "./button";
import { Icon, type IconName } from "./icon";
import { Page, Panel } from "./layout";

interface ListPageProps {
  title: string;
  lead: string;
  add: string;
  form: (close?: () => void) => ComponentChildren;
  /** Other ways in, shown below the list. */
  footer?: ComponentChildren;
  parent?: "connectors";
  children: ComponentChild[];
}

/** A list of things with a form to add one, which stands open while there are none. */
export function ListPage({
  title,
  lead,
  add,
  form,
  footer,
  parent,
  children,
}: ListPageProps): ComponentChild {
  const adding = useSignal(children.length === 0);
  const toggle = (): boolean => (adding.value = !adding.value);
  const any = children.length > 0;
  const opener = (
    <Button icon="plus" aria-expanded={adding.value} onClick={toggle}>
      {add}
    </Button>
  );
  return (
    <Page title={title} lead={lead} parent={parent} actions={any && opener}>
      {(adding.value || !any) && <Panel title={add}>{form(any ? toggle : undefined)}</Panel>}
      {any && <ul class="list">{children}</ul>}
      {footer}
    </Page>
  );
}

interface LinkRowProps {
  to: string;
  icon: IconName;
  title: string;
  summary: ComponentChildren;
  children?: ComponentChildren;
}

export function LinkRow({ to, icon, title, summary, children }: LinkRowProps): ComponentChild {
  return (
    <li>
      <a class="item link-row" href={to}>
        <span class="tile">
          <Icon name={icon} />
        </span>
        <span class="grow">
          <strong>{title}</strong>
          <span class="summary">{summary}</span>
        </span>
        <span class="row end">{children}</span>
        <Icon name="next" />
      </a>
    </li>
  );
}
