import { useSignalEffect } from "@preact/signals";
import type { ComponentChild, ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { lookUp, t } from "./i18n";
import { href, PARENTS, route, TABS } from "./router";
import { waitingCount } from "./state/cards";
import { stayLive } from "./state/live";
import { connectionLost } from "./state/session";
import { setup } from "./state/setup";
import { Icon, Logo } from "./ui/icon";

function Navigation(): ComponentChild {
  const { section: shown } = route.value;
  const current = TABS.find((tab) => tab === shown) ?? lookUp(PARENTS, shown) ?? "inbox";
  const needsCare = setup.value?.connectors.some((each) => each.state === "failed" || each.changed_count > 0);
  return (
    <nav class="navigation" aria-label={t().nav.label}>
      <Logo />
      {TABS.map((section) => (
        <a key={section} href={href(section)} aria-current={section === current ? "page" : undefined}>
          <Icon name={section} />
          <span>{t().nav[section]}</span>
          {section === "inbox" && waitingCount.value > 0 && <span class="count">{waitingCount.value}</span>}
          {section === "connectors" && needsCare && (
            <span class="dot" role="img" aria-label={t().nav.needsCare} />
          )}
        </a>
      ))}
    </nav>
  );
}

export function Shell({ children }: { children: ComponentChildren }): ComponentChild {
  const main = useRef<HTMLElement>(null);
  const focusMain = (): void => main.current?.focus({ preventScroll: true });

  useEffect(stayLive, []);
  useEffect(() => {
    const arrive = (): void => {
      scrollTo(0, 0);
      main.current?.focus({ preventScroll: true });
    };
    addEventListener("hashchange", arrive);
    return () => removeEventListener("hashchange", arrive);
  }, []);
  useSignalEffect(() => {
    document.title = waitingCount.value > 0 ? `(${waitingCount.value}) Venia` : "Venia";
  });

  return (
    <div class="shell">
      <button type="button" class="button skip" onClick={focusMain}>
        {t().nav.skip}
      </button>
      <Navigation />
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      <p class="unseen" role="status">
        {waitingCount.value > 0 && t().inbox.waiting(waitingCount.value)}
      </p>
    </div>
  );
}

/** Floats over the page, so that its coming and going moves no button. */
export function ConnectionBanner(): ComponentChild {
  return (
    connectionLost.value && (
      <p class="banner" role="alert">
        <span class="spinner" />
        {t().connectionLost}
      </p>
    )
  );
}
