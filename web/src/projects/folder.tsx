import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { type Binding, bind, Form, TextField } from "../ui/form";

/** Names a folder whose own settings files are read as well as the user-wide ones. */
export function AlsoInFolder({ to }: { to: Binding<string | undefined> }): ComponentChild {
  const words = t().projects;
  const typed = useSignal(to.value ?? "");
  return (
    <details class="more">
      <summary>{words.alsoIn}</summary>
      <Form submit={words.look} onSubmit={async () => to.set(typed.value.trim() || undefined)}>
        <TextField label={words.folder} hint={words.folderHint} class="mono" to={bind(typed)} />
      </Form>
    </details>
  );
}
