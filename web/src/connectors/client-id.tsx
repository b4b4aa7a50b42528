import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import type { SignIn } from "../api/types";
import { t } from "../i18n";
import { Snippet } from "../ui/button";
import { bind, Form, TextField } from "../ui/form";
import { type ConnectorProps, patch } from "./use-connector";

interface ClientIdProps extends ConnectorProps {
  signIn: SignIn;
  onClose: () => void;
}

/** For a service that lets in only apps registered with it by hand. */
export function ClientId({ signIn, onClose, ...props }: ClientIdProps): ComponentChild {
  const words = t().signIn;
  const id = useSignal(signIn.client_id ?? "");
  const secret = useSignal("");
  const unchanged = id.value.trim() === (signIn.client_id ?? "") && !secret.value;

  async function save(): Promise<void> {
    await patch(props, { client_id: id.value.trim(), client_secret: secret.value || undefined });
    onClose();
  }

  return (
    <div class="offers">
      <Form submit={words.saveClient} disabled={unchanged} onSubmit={save} onCancel={onClose}>
        <p>{words.register}</p>
        <Snippet caption={words.callback} text={signIn.callback_url} />
        <TextField
          label={words.clientId}
          hint={signIn.client_id && words.clientIdHint}
          class="mono"
          to={bind(id)}
        />
        <TextField
          type="password"
          autocomplete="new-password"
          label={words.clientSecret}
          hint={words.clientSecretHint}
          to={bind(secret)}
        />
      </Form>
    </div>
  );
}
