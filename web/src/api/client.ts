import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Problem } from "./types";

/** Half of the credential. The other half is a cookie, which other ports of localhost could read. */
const KEY_ITEM = "venia.key";

export type FailureCode = Problem["code"] | "offline" | "unexpected";

/** Why a request failed: the catalog words `code`, and `detail` is shown as plain text. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    readonly detail?: string | null,
  ) {
    super(code);
  }

  static from(error: unknown): Failure {
    return error instanceof Failure ? error : new Failure("unexpected", String(error));
  }
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const key = localStorage.getItem(KEY_ITEM);
    if (key) request.headers.set("Authorization", `Bearer ${key}`);
  },
  onError: () => new Failure("offline"),
});

export function keepKey(key: string | null): void {
  if (key) localStorage.setItem(KEY_ITEM, key);
  else localStorage.removeItem(KEY_ITEM);
}

export type Reply<Data> = Promise<{ data?: Data; error?: Problem; response: Response }>;

/** The body of a reply, or a thrown `Failure`. */
export async function unwrap<Data>(reply: Reply<Data>): Promise<Data> {
  const { data, error, response } = await reply;
  if (response.ok) return data as Data;
  throw error?.code
    ? new Failure(error.code, error.detail)
    : new Failure("unexpected", `HTTP ${response.status}`);
}
