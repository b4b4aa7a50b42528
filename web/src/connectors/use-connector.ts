import { useCallback } from "preact/hooks";
import { api, type Reply, unwrap } from "../api/client";
import type { ConnectorDetail, ConnectorEdit } from "../api/types";
import { setup } from "../state/setup";
import { type Resource, useResource } from "../ui/hooks";

export interface ConnectorProps {
  connector: ConnectorDetail;
  /** Resolves once the change is made and shows in `connector`. */
  apply: <Data>(reply: Reply<Data>) => Promise<Data>;
}

export function patch(
  { connector: { name }, apply }: ConnectorProps,
  body: ConnectorEdit,
): Promise<ConnectorDetail> {
  return apply(api.PATCH("/api/connectors/{name}", { params: { path: { name } }, body }));
}

/** A connector with its tools, kept up to date. */
export function useConnector(name: string): Resource<ConnectorDetail> {
  const load = useCallback(
    () => unwrap(api.GET("/api/connectors/{name}", { params: { path: { name } } })),
    [name],
  );
  return useResource(load, setup.value);
}
