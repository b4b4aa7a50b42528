import { useSignal } from "@preact/signals";
import type { ButtonHTMLAttributes, ComponentChild, ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { t } from "../i18n";
import { useAction } from "./hooks";
import { Icon, type IconName } from "./icon";
import { FailureNotice } from "./notice";

interface ButtonProps extends Pick<ButtonHTMLAttributes, "aria-expanded" | "aria-label" | "type"> {
  look?: "primary" | "danger" | "plain" | "quiet";
  icon?: IconName;
  busy?: boolean;
  disabled?: boolean;
  onClick?: () => unknown;
  children?: ComponentChildren;
}

/** Disabled through ARIA alone, so that it keeps the keyboard's focus. */
export function Button(props: ButtonProps): ComponentChild {
  const { look = "plain", type = "button", icon, busy, disabled, onClick, children, ...aria } = props;
  const inert = busy || disabled;
  return (
    <button
      {...aria}
      type={type}
      class={`button ${look}`}
      aria-disabled={inert || undefined}
      onClick={(event) => (inert ? event.preventDefault() : onClick?.())}
      // A key still held down from elsewhere presses nothing.
      onKeyDown={(event) => event.repeat && event.key !== "Tab" && event.preventDefault()}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface ActionButtonProps extends Omit<ButtonProps, "onClick" | "busy"> {
  action: () => Promise<unknown>;
}

/** Makes one request, and says beside itself if that fails. */
export function ActionButton({ action, ...props }: ActionButtonProps): ComponentChild {
  const { busy, failure, run } = useAction();
  return (
    <>
      <Button {...props} busy={busy} onClick={() => run(action)} />
      <FailureNotice failure={failure} />
    </>
  );
}

interface ConfirmButtonProps {
  label: string;
  question: string;
  consequence: string;
  action: () => Promise<unknown>;
}

/** For what cannot be undone: asks first, in a dialog whose safe answer has the focus. */
export function ConfirmButton({ label, question, consequence, action }: ConfirmButtonProps): ComponentChild {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { busy, failure, run } = useAction();
  const close = (): void => dialog.current?.close();
  return (
    <>
      <Button onClick={() => dialog.current?.showModal()}>{label}</Button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <div class="stack">
          <h2 id={heading}>{question}</h2>
          <p class="muted">{consequence}</p>
          <FailureNotice failure={failure} />
          <div class="row end">
            <Button onClick={close}>{t().cancel}</Button>
            <Button look="danger" busy={busy} onClick={async () => (await run(action)) && close()}>
              {label}
            </Button>
          </div>
        </div>
      </dialog>
    </>
  );
}

type RemoveButtonProps = Pick<ConfirmButtonProps, "consequence" | "action"> & { name: string };

export function RemoveButton({ name, ...rest }: RemoveButtonProps): ComponentChild {
  return <ConfirmButton label={t().remove} question={t().removeQuestion(name)} {...rest} />;
}

/** Text to paste elsewhere, with a button that copies it. */
export function Snippet({ caption, text }: { caption: string; text: string }): ComponentChild {
  const copied = useSignal<string>();
  const block = useRef<HTMLPreElement>(null);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      copied.value = text;
    } catch {
      // Without leave to use the clipboard, select the text for the person to copy.
      if (block.current) getSelection()?.selectAllChildren(block.current);
    }
  }
  const done = copied.value === text;
  return (
    <figure class="snippet">
      <figcaption>
        <span>{caption}</span>
        <Button look="quiet" icon={done ? "check" : "copy"} onClick={copy}>
          {done ? t().copied : t().copy}
        </Button>
      </figcaption>
      <pre ref={block}>{text}</pre>
    </figure>
  );
}
