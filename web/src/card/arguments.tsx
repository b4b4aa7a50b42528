import type { Node } from "jsonc-parser";
import type { ComponentChild } from "preact";
import { lookUp, t } from "../i18n";
import { LongText, Name } from "../text/long-text";
import { toWords } from "../text/words";
import { Icon } from "../ui/icon";
import { Folded } from "../ui/layout";
import { type Arguments, type Field, isBlock, type Step, sourceOf } from "./fields";

export const FIELDS_AT_ONCE = 24;
export const VALUES_AT_ONCE = 12;

/** A field's name in words and, if it is nested, its exact path, such as `edits[1].newText`. */
export function labelOf(step: Step): { name: string; path?: string } {
  let path = "";
  let key: string | undefined;
  for (let at: Step | undefined = step; at; at = at.parent) {
    if (typeof at.key === "string") key ??= at.key;
    path = (typeof at.key === "string" ? `.${at.key}` : `[${at.key}]`) + path;
  }
  const words = toWords(key ?? "") || '""';
  return {
    name: lookUp(t().fieldNames, words) ?? words.replace(/^[a-z]/, (first) => first.toUpperCase()),
    path: step.parent && path.slice(1),
  };
}

export function FieldLabel({ step }: { step: Step }): ComponentChild {
  const { name, path } = labelOf(step);
  return (
    <>
      <span class="name">
        <Name text={name} />
      </span>
      {path && (
        <span class="trail">
          <Name text={path} />
        </span>
      )}
    </>
  );
}

export function Value({ node, field, text }: { node: Node; field: Field; text: string }): ComponentChild {
  if (node.type !== "string") return <LongText look="code" text={sourceOf(node, text)} />;
  if (node.value === "") return <span class="blank">{t().card.emptyText}</span>;
  const isCode = field.role === "code" || field.role === "command" || field.role === "path";
  return <LongText look={isCode ? "code" : "prose"} text={node.value} />;
}

function FieldView({ field, text }: { field: Field; text: string }): ComponentChild {
  return (
    <div class={`argument as-${field.role} ${isBlock(field) ? "block" : "inline"}`}>
      <dt>
        <FieldLabel step={field.step} />
      </dt>
      <dd class={field.node.type === "array" ? "several" : undefined}>
        <Folded items={field.values} step={VALUES_AT_ONCE} more={t().card.moreValues}>
          {(values) =>
            values.map((node) => (
              <div key={node.offset} class="value">
                {field.role === "path" && <Icon name="file" />}
                <Value node={node} field={field} text={text} />
              </div>
            ))
          }
        </Folded>
      </dd>
    </div>
  );
}

export function ArgumentsView({ of: { fields, text } }: { of: Arguments }): ComponentChild {
  if (fields.length === 0) return <p class="argument blank">{t().card.noArguments}</p>;
  return (
    <Folded items={fields} step={FIELDS_AT_ONCE} more={t().card.moreFields}>
      {(shown) => (
        <dl>
          {shown.map((field) => (
            <FieldView key={field.node.offset} field={field} text={text} />
          ))}
        </dl>
      )}
    </Folded>
  );
}
