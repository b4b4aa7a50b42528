import type { Node } from "jsonc-parser";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { t } from "../i18n";
import { hasHidden } from "../text/hidden";
import { LongText } from "../text/long-text";
import { revealed } from "../text/visible";
import { Button } from "../ui/button";
import { type Binding, optionsOf, Radios } from "../ui/form";
import { Folded } from "../ui/layout";
import { Notice } from "../ui/notice";
import { FIELDS_AT_ONCE, FieldLabel, labelOf, VALUES_AT_ONCE, Value } from "./arguments";
import { EDITABLE_LENGTH, type Edit, isJson, rewrite } from "./edit";
import { type Arguments, type Field, isBlock, readArguments, sourceOf } from "./fields";

const LABEL_LENGTH = 200;

/** A text box draws hidden characters as nothing, so they are marked in a copy below it. */
function TextBox({ label, to, code }: { label: string; to: Binding<string>; code: boolean }): ComponentChild {
  return (
    <div class="grow stack tight">
      <textarea
        class={code ? "mono" : undefined}
        aria-label={label}
        spellcheck={false}
        rows={Math.min(to.value.split("\n").length, 12)}
        value={to.value}
        onInput={(event) => to.set(event.currentTarget.value)}
      />
      {hasHidden(to.value) && (
        <Notice tone="caution">
          <p>{t().edit.reallyHolds}</p>
          <LongText text={to.value} />
        </Notice>
      )}
    </div>
  );
}

interface ValueEditorProps {
  field: Field;
  node: Node;
  label: string;
  to: Binding<Edit>;
}

function ValueEditor({ field, node, label, to }: ValueEditorProps): ComponentChild {
  const { text, changes } = to.value;
  const original: string = node.type === "string" ? node.value : sourceOf(node, text);
  const typed = changes.get(node.offset);

  function set(value: string | null): void {
    const next = new Map(changes).set(node.offset, value);
    if (value === original) next.delete(node.offset);
    to.set({ ...to.value, changes: next });
  }

  function content(): ComponentChild {
    if (typed === null) return <p class="grow blank">{t().edit.removed}</p>;
    if (original.length <= EDITABLE_LENGTH) {
      const code = node.type !== "string" || field.role === "code" || field.role === "command";
      return <TextBox label={label} code={code} to={{ value: typed ?? original, set }} />;
    }
    return (
      <div class="grow stack tight">
        <p class="blank">{t().edit.valueTooLong}</p>
        <Value node={node} field={field} text={text} />
      </div>
    );
  }

  return (
    <div class="editing">
      {content()}
      {typed === null ? (
        <Button look="quiet" onClick={() => set(original)}>
          {t().edit.restore}
        </Button>
      ) : (
        <Button look="quiet" icon="close" aria-label={t().edit.remove(label)} onClick={() => set(null)} />
      )}
    </div>
  );
}

function FieldEditor({ field, to }: { field: Field; to: Binding<Edit> }): ComponentChild {
  const { name, path } = labelOf(field.step);
  const label = revealed((path ?? name).slice(-LABEL_LENGTH));
  return (
    <div class={`argument ${isBlock(field) ? "block" : "inline"}`}>
      <dt>
        <FieldLabel step={field.step} />
      </dt>
      <dd>
        <Folded items={field.values} step={VALUES_AT_ONCE} more={t().card.moreValues}>
          {(values) =>
            values.map((node, index) => (
              <ValueEditor
                key={node.offset}
                field={field}
                node={node}
                label={field.values.length > 1 ? `${label} ${index + 1}` : label}
                to={to}
              />
            ))
          }
        </Folded>
      </dd>
    </div>
  );
}

export function Editor({ to, original }: { to: Binding<Edit>; original: Arguments }): ComponentChild {
  const { mode, text, changes } = to.value;
  const base = useMemo(
    () => (mode === "json" || text === original.text ? original : readArguments(text, original.destinations)),
    [mode, text, original],
  );
  const broken = mode === "json" && !isJson(text);

  function switchTo(next: Edit["mode"]): void {
    // Setting the same edit again puts the chosen segment back.
    if (broken) to.set({ ...to.value });
    else
      to.set({ mode: next, text: next === "json" ? rewrite(base, changes, "  ") : text, changes: new Map() });
  }

  return (
    <div class="sheet editor">
      <div class="argument stack tight">
        {(mode === "json" || text.length <= EDITABLE_LENGTH) && (
          <Radios
            look="segments"
            label={t().edit.mode}
            hideLabel
            options={optionsOf(t().edit.modes)}
            to={{ value: mode, set: switchTo }}
          />
        )}
        {mode === "json" && (
          <TextBox
            label={t().edit.json}
            code
            to={{ value: text, set: (typed) => to.set({ mode, text: typed, changes }) }}
          />
        )}
        <p class="hint">{broken ? t().edit.notJson : t().edit.judgedAgain}</p>
      </div>
      {mode === "fields" && (
        <Folded items={base.fields} step={FIELDS_AT_ONCE} more={t().card.moreFields}>
          {(fields) => (
            <dl>
              {fields.map((field) => (
                <FieldEditor key={field.node.offset} field={field} to={to} />
              ))}
            </dl>
          )}
        </Folded>
      )}
    </div>
  );
}
