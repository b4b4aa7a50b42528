import type { ComponentChild } from "preact";
import { useCallback } from "preact/hooks";
import { Failure } from "../api/client";
import { CardView } from "../card/card";
import { t } from "../i18n";
import { visitCard } from "../state/cards";
import { connectionLost } from "../state/session";
import { useResource } from "../ui/hooks";
import { Page } from "../ui/layout";
import { FailureNotice } from "../ui/notice";

export function CardPage({ id }: { id: string }): ComponentChild {
  const load = useCallback(() => visitCard(id), [id]);
  const { data: entry, failure } = useResource(load, connectionLost.value);
  return (
    <Page title={t().card.pageTitle} parent="inbox">
      {entry ? (
        <CardView entry={entry} />
      ) : (
        <FailureNotice failure={failure?.code === "bad_request" ? new Failure("not_found") : failure} />
      )}
    </Page>
  );
}
