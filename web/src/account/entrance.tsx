import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../api/client";
import { t } from "../i18n";
import { href, route } from "../router";
import { enter, session } from "../state/session";
import { Snippet } from "../ui/button";
import { bind, Form } from "../ui/form";
import { Logo } from "../ui/icon";
import { CurrentPassphrase, NewPassphrase } from "./passphrase";

function Door({
  title,
  lead,
  children,
}: {
  title: string;
  lead: string;
  children: ComponentChild;
}): ComponentChild {
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => main.current?.querySelector("input")?.focus(), []);
  return (
    <main ref={main} class="entrance">
      <Logo />
      <div class="panel stack">
        <h1>{title}</h1>
        <p class="muted">{lead}</p>
        {children}
      </div>
    </main>
  );
}

function FirstRun({ code }: { code: string }): ComponentChild {
  const words = t().account;
  const passphrase = useSignal("");

  async function claim(): Promise<void> {
    await enter(api.POST("/api/setup", { body: { code, passphrase: passphrase.value, browser: true } }));
    location.replace(href("inbox"));
  }

  return (
    <Door title={words.chooseTitle} lead={words.chooseLead}>
      <Form submit={words.start} onSubmit={claim}>
        <NewPassphrase label={words.passphrase} to={bind(passphrase)} />
      </Form>
    </Door>
  );
}

function SignIn(): ComponentChild {
  const words = t().account;
  const passphrase = useSignal("");
  const signIn = (): Promise<void> =>
    enter(api.POST("/api/session", { body: { passphrase: passphrase.value, browser: true } }));
  return (
    <Door title={words.signInTitle} lead={words.signInLead}>
      <Form submit={words.signIn} onSubmit={signIn}>
        <CurrentPassphrase label={words.passphrase} to={bind(passphrase)} />
      </Form>
    </Door>
  );
}

/** Whatever stands between a visitor and the app. */
export function Entrance(): ComponentChild {
  const words = t().account;
  const { section, item: code } = route.value;
  if (session.value === "unknown") return null;
  if (section === "setup" && code && session.value === "unclaimed") return <FirstRun code={code} />;
  if (session.value === "signed_out") return <SignIn />;
  return (
    <Door title={words.unclaimedTitle} lead={words.unclaimedLead}>
      <Snippet caption={t().connect.where.claude} text="venia" />
    </Door>
  );
}
