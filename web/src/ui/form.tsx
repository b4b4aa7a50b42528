import type { Signal } from "@preact/signals";
import type { ComponentChild, ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./button";
import { useAction } from "./hooks";
import { Icon } from "./icon";
import { FailureNotice } from "./notice";

/** Anything that holds a value and can be given another. */
export interface Binding<Value> {
  value: Value;
  set(value: Value): void;
}

export function bind<Value>(signal: Signal<Value>): Binding<Value> {
  return {
    value: signal.value,
    set(value) {
      signal.value = value;
    },
  };
}

/** Whether a list holds `item`, for one checkbox of several. */
export function member<Item>(list: Binding<Item[]>, item: Item): Binding<boolean> {
  return {
    value: list.value.includes(item),
    set: (on) => list.set(on ? [...list.value, item] : list.value.filter((each) => each !== item)),
  };
}

/** One text of several that are kept by name. */
export function entry(table: Binding<Map<string, string>>, key: string, fallback = ""): Binding<string> {
  return {
    value: table.value.get(key) ?? fallback,
    set: (text) => table.set(new Map(table.value).set(key, text)),
  };
}

interface FormProps {
  submit: string;
  onSubmit: () => Promise<unknown>;
  onCancel?: () => void;
  disabled?: boolean;
  /** Said while the request runs, if it can take long. */
  patience?: string;
  /** Said after success. */
  done?: string | false;
  children: ComponentChildren;
}

/** A failure is shown above the button, and what was typed stays. */
export function Form(props: FormProps): ComponentChild {
  const { submit, onSubmit, onCancel, disabled, patience, done, children } = props;
  const { busy, failure, run } = useAction();
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabled) void run(onSubmit);
      }}
    >
      {children}
      <FailureNotice failure={failure} />
      <div class="row">
        <Button type="submit" look="primary" busy={busy} disabled={disabled}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>{t().cancel}</Button>}
        <span class="hint" role="status">
          {busy && patience}
          {!busy && !failure && done && (
            <span class="done">
              <Icon name="check" /> {done}
            </span>
          )}
        </span>
      </div>
    </form>
  );
}

interface ControlProps<Value> {
  label: ComponentChildren;
  hint?: ComponentChildren;
  to: Binding<Value>;
}

interface FieldProps extends Omit<ControlProps<unknown>, "to"> {
  children: (ids: { id: string; "aria-describedby"?: string }) => ComponentChildren;
}

function Field({ label, hint, children }: FieldProps): ComponentChild {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hintId })}
      {hint && (
        <p class="hint" id={hintId}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface TextFieldProps extends ControlProps<string> {
  type?: "text" | "password" | "search";
  class?: "mono";
  placeholder?: string;
  autocomplete?: string;
  required?: boolean;
  /** Why the value will not do. The browser says it on submit. */
  complaint?: string;
}

export function TextField({
  label,
  hint,
  to,
  type,
  complaint = "",
  ...input
}: TextFieldProps): ComponentChild {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          {...ids}
          {...input}
          type={type as "text"}
          ref={(element) => element?.setCustomValidity(complaint)}
          value={to.value}
          onInput={(event) => to.set(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

interface TextAreaProps
  extends ControlProps<string>,
    Pick<TextFieldProps, "placeholder" | "required" | "complaint"> {}

/** For JSON and the like. */
export function CodeField({ label, hint, to, complaint = "", ...input }: TextAreaProps): ComponentChild {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <textarea
          class="mono source"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          {...ids}
          {...input}
          ref={(element) => element?.setCustomValidity(complaint)}
          value={to.value}
          onInput={(event) => to.set(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export interface Option<Value> {
  value: Value;
  label: ComponentChildren;
  hint?: ComponentChildren;
}

interface ChoiceProps<Value> extends ControlProps<Value> {
  options: Option<Value>[];
}

/** One option for each of `values`, worded by the catalog. */
export function optionsOf<Value extends string>(
  labels: Record<Value, string>,
  hints?: Record<Value, string>,
): Option<Value>[] {
  return (Object.keys(labels) as Value[]).map((value) => ({
    value,
    label: labels[value],
    hint: hints?.[value],
  }));
}

export function named(items: { name: string }[]): Option<string>[] {
  return items.map(({ name }) => ({ value: name, label: name }));
}

export function Select<Value extends string>({
  label,
  hint,
  to,
  options,
}: ChoiceProps<Value>): ComponentChild {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={to.value} onChange={(event) => to.set(event.currentTarget.value as Value)}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface RadiosProps<Value> extends ChoiceProps<Value> {
  look?: "choices" | "segments";
  /** For when a heading just above already says it. */
  hideLabel?: boolean;
}

export function Radios<Value>(props: RadiosProps<Value>): ComponentChild {
  const { label, to, options, look = "choices", hideLabel } = props;
  const name = useId();
  return (
    <fieldset>
      <legend class={hideLabel ? "unseen" : undefined}>{label}</legend>
      <div class={look}>
        {options.map((option) => (
          <label key={option.value} class="choice">
            <input
              type="radio"
              name={name}
              checked={option.value === to.value}
              onChange={() => to.set(option.value)}
            />
            <Caption label={option.label} hint={option.hint} />
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function Caption({ label, hint }: Omit<Option<unknown>, "value">): ComponentChild {
  return (
    <span class="grow">
      {label}
      {hint && <span class="summary">{hint}</span>}
    </span>
  );
}

export function Checkbox({ label, hint, to }: ControlProps<boolean>): ComponentChild {
  return (
    <label class="choice">
      <input type="checkbox" checked={to.value} onChange={(event) => to.set(event.currentTarget.checked)} />
      <Caption label={label} hint={hint} />
    </label>
  );
}

export function Switch({ label, to }: { label: string; to: Binding<boolean> }): ComponentChild {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={to.value}
      onClick={() => to.set(!to.value)}
    />
  );
}

interface RowsProps<Row> {
  to: Binding<Row[]>;
  blank: Row;
  add: string;
  children: (field: <Key extends keyof Row>(key: Key) => Binding<Row[Key]>) => ComponentChildren;
}

/** Rows of like fields that can be added and removed, such as headers or conditions. */
export function Rows<Row>({ to, blank, add, children }: RowsProps<Row>): ComponentChild {
  return (
    <div class="stack tight">
      {to.value.map((row, index) => (
        <div key={index} class="fields">
          {children((key) => ({
            value: row[key],
            set: (value) => to.set(to.value.with(index, { ...row, [key]: value })),
          }))}
          <Button
            look="quiet"
            icon="close"
            aria-label={t().remove}
            onClick={() => to.set(to.value.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div>
        <Button look="quiet" icon="plus" onClick={() => to.set([...to.value, blank])}>
          {add}
        </Button>
      </div>
    </div>
  );
}
