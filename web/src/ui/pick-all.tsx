import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { Button } from "./button";
import type { Binding } from "./form";

/** The head of a fieldset of checkboxes: its legend, with All and None. */
export function PickAll({
  label,
  all,
  to,
}: {
  label: string;
  all: string[];
  to: Binding<string[]>;
}): ComponentChild {
  return (
    <>
      <legend class="unseen">{label}</legend>
      <div class="row">
        <span class="label grow" aria-hidden="true">
          {label}
        </span>
        <Button look="quiet" onClick={() => to.set(all)}>
          {t().agents.all}
        </Button>
        <Button look="quiet" onClick={() => to.set([])}>
          {t().agents.none}
        </Button>
      </div>
    </>
  );
}
