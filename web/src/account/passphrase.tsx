import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { type Binding, bind, TextField } from "../ui/form";

interface PassphraseProps {
  label: string;
  to: Binding<string>;
}

export function CurrentPassphrase(props: PassphraseProps): ComponentChild {
  return <TextField {...props} type="password" autocomplete="current-password" required />;
}

/** Asked for twice, since a slip here would lock the owner out. */
export function NewPassphrase({ label, to }: PassphraseProps): ComponentChild {
  const words = t().account;
  const again = useSignal("");
  const field = { type: "password", autocomplete: "new-password", required: true } as const;
  return (
    <>
      <TextField {...field} label={label} hint={words.passphraseHint} to={to} />
      <TextField
        {...field}
        label={words.repeat}
        complaint={again.value === to.value ? undefined : words.mismatch}
        to={bind(again)}
      />
    </>
  );
}
