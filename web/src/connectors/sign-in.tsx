import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, Failure } from "../api/client";
import type { Revocation, SignIn } from "../api/types";
import { t } from "../i18n";
import { LongText } from "../text/long-text";
import { ActionButton, Button } from "../ui/button";
import { bind, Form, TextField } from "../ui/form";
import { useAction } from "../ui/hooks";
import { Panel } from "../ui/layout";
import { FailureNotice, Notice } from "../ui/notice";
import { ClientId } from "./client-id";
import type { ConnectorProps } from "./use-connector";

/** A wrong address ends the attempt, so a slip of the clipboard is caught before it is sent. */
const FINAL_ADDRESS = /^https?:\/\/.*[?&]state=/;

/** While the service's page is open. A browser on another machine cannot come back by itself. */
function UnderWay({ connector: { name }, apply, page }: ConnectorProps & { page?: string }): ComponentChild {
  const words = t().signIn;
  const address = useSignal("");
  const finish = (): Promise<unknown> =>
    apply(
      api.POST("/api/connectors/{name}/sign-in/finish", {
        params: { path: { name } },
        body: { address: address.value.trim() },
      }),
    );
  return (
    <>
      <div role="status">
        <Notice tone="info" icon="clock">
          {words.underWay}{" "}
          {page && (
            <a href={page} target="_blank" rel="noreferrer">
              {words.openAgain}
            </a>
          )}
        </Notice>
      </div>
      <details class="more">
        <summary>{words.elsewhere}</summary>
        <Form submit={words.finish} onSubmit={finish}>
          <TextField
            label={words.finalAddress}
            hint={words.finalAddressHint}
            complaint={FINAL_ADDRESS.test(address.value.trim()) ? "" : words.notFinal}
            class="mono"
            required
            to={bind(address)}
          />
        </Form>
      </details>
    </>
  );
}

function Access({ signIn: { issuer, scopes, client_id } }: { signIn: SignIn }): ComponentChild {
  const words = t().signIn;
  const facts = [
    [words.issuer, issuer],
    [words.scopes, scopes.join(", ")],
    [words.clientId, client_id],
  ] as const;
  return (
    facts.some(([, text]) => text) && (
      <dl class="pairs">
        {facts.map(
          ([label, text]) =>
            text && [
              <dt key={label}>{label}</dt>,
              <dd key={`${label}:`}>
                <LongText look="code" text={text} />
              </dd>,
            ],
        )}
      </dl>
    )
  );
}

export function SignInPanel({ signIn, ...props }: ConnectorProps & { signIn: SignIn }): ComponentChild {
  const words = t().signIn;
  const { name, failure: fault } = props.connector;
  const params = { path: { name } };
  const page = useSignal<string>();
  const revocation = useSignal<Revocation>();
  const enteringClient = useSignal(false);
  const { busy, failure, run, reset } = useAction();
  const missing = fault?.code === "sign_in";
  const wanted = missing || signIn.wants_more;

  async function start(): Promise<void> {
    revocation.value = undefined;
    try {
      const { url } = await props.apply(api.POST("/api/connectors/{name}/sign-in", { params }));
      page.value = url;
      open(url, "_blank", "noreferrer");
    } catch (error) {
      if (Failure.from(error).code === "needs_client_id") enteringClient.value = true;
      throw error;
    }
  }

  async function signOut(): Promise<void> {
    revocation.value = (
      await props.apply(api.DELETE("/api/connectors/{name}/sign-in", { params }))
    ).revocation;
  }

  function closeClient(): void {
    reset();
    enteringClient.value = false;
  }

  function heading(): { title: string; lead: string } {
    if (missing || !signIn.signed_in) return { title: words.title(name), lead: words.whatHappens };
    if (signIn.wants_more) return { title: words.moreTitle(name), lead: words.moreLead };
    return { title: words.signedIn, lead: words.signedInLead };
  }

  if (!wanted && !signIn.signed_in && !signIn.client_id && !revocation.value) return null;
  return (
    <Panel {...heading()}>
      <div role="status">
        {revocation.value && !signIn.signed_in && (
          <Notice tone={revocation.value === "revoked" ? "good" : "caution"}>
            {words.revocations[revocation.value]}
          </Notice>
        )}
      </div>
      {missing && signIn.signed_in && <Notice tone="caution">{words.expired}</Notice>}
      <Access signIn={signIn} />
      <FailureNotice
        failure={failure ?? (signIn.error ? new Failure("sign_in_failed", signIn.error) : undefined)}
      />
      <div class="row">
        {(wanted || !signIn.signed_in) && (
          <Button look="primary" busy={busy} onClick={() => run(start)}>
            {signIn.wants_more && !missing ? words.giveMore : t().account.signIn}
          </Button>
        )}
        {signIn.signed_in && <ActionButton action={signOut}>{t().settings.signOut}</ActionButton>}
        <Button
          look="quiet"
          aria-expanded={enteringClient.value}
          onClick={() => (enteringClient.value = !enteringClient.value)}
        >
          {words.enterClient}
        </Button>
      </div>
      {enteringClient.value && <ClientId {...props} signIn={signIn} onClose={closeClient} />}
      {signIn.under_way && <UnderWay {...props} page={page.value} />}
    </Panel>
  );
}
