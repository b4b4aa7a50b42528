import { signal, useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Agent } from "../api/types";
import { SetUpFor } from "../clients/list";
import { t } from "../i18n";
import { refreshSetup, type Setup } from "../state/setup";
import { ActionButton, Button, Snippet } from "../ui/button";
import { bind, optionsOf, Radios } from "../ui/form";
import { Notice } from "../ui/notice";
import { type Client, snippetFor } from "./snippets";

/** The token just made. It lives only in this page's memory, until the person is done with it. */
export const freshToken = signal<{ agent: string; token: string }>();

export async function createToken(name: string): Promise<void> {
  const { token } = await unwrap(api.POST("/api/agents/{name}/tokens", { params: { path: { name } } }));
  freshToken.value = { agent: name, token };
  await refreshSetup();
}

export function forgetToken(): void {
  freshToken.value = undefined;
}

export function Connect({ agent, setup }: { agent: Agent; setup: Setup }): ComponentChild {
  const words = t().connect;
  const client = useSignal<Client>("claude");
  const token = freshToken.value?.agent === agent.name ? freshToken.value.token : "";
  const needsToken = client.value !== "stdio" && !token;
  return (
    <div class="stack">
      <SetUpFor agent={agent.name} />
      <Radios
        look="segments"
        label={words.client}
        hideLabel
        options={optionsOf(words.clients)}
        to={bind(client)}
      />
      {needsToken ? (
        <div class="row">
          <ActionButton look="primary" action={() => createToken(agent.name)}>
            {words.create}
          </ActionButton>
          <span class="hint">{words.createHint}</span>
        </div>
      ) : (
        <Snippet
          caption={words.where[client.value]}
          text={snippetFor(client.value, agent.name, token, setup)}
        />
      )}
      {token && (
        <>
          <Snippet caption={words.token} text={token} />
          <Notice tone="caution">{words.shownOnce}</Notice>
          <div>
            <Button look="primary" onClick={forgetToken}>
              {words.done}
            </Button>
          </div>
        </>
      )}
    </div>
  );
}
