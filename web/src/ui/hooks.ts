import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Failure } from "../api/client";
import { coalesce } from "../state/coalesce";

export interface Action {
  busy: boolean;
  failure?: Failure;
  /** Resolves to whether `work` succeeded. */
  run(work: () => Promise<unknown>): Promise<boolean>;
  reset(): void;
}

/** Tracks something that the person set going, and refuses to start it twice. */
export function useAction(): Action {
  const busy = useSignal(false);
  const failure = useSignal<Failure>();
  return {
    busy: busy.value,
    failure: failure.value,
    reset() {
      failure.value = undefined;
    },
    async run(work) {
      if (busy.value) return false;
      busy.value = true;
      failure.value = undefined;
      try {
        await work();
        return true;
      } catch (error) {
        failure.value = Failure.from(error);
        return false;
      } finally {
        busy.value = false;
      }
    },
  };
}

export interface Instant<Value> {
  value: Value;
  failure?: Failure;
  set(value: Value): void;
}

/** A setting with no Save button: shows the new value at once, and the saved one again on failure. */
export function useInstant<Value>(saved: Value, save: (value: Value) => Promise<unknown>): Instant<Value> {
  const action = useAction();
  const wanted = useSignal(saved);
  return {
    value: action.busy ? wanted.value : saved,
    failure: action.failure,
    set(value) {
      wanted.value = value;
      void action.run(async () => {
        for (let sent = saved; sent !== wanted.value; ) {
          sent = wanted.value;
          await save(sent);
        }
      });
    },
  };
}

export interface Resource<Data> {
  data?: Data;
  failure?: Failure;
  reload(): Promise<void>;
}

/** Loads afresh when `load` changes, and again, keeping what is shown, when `version` does. */
export function useResource<Data>(load: () => Promise<Data>, version?: unknown): Resource<Data> {
  const result = useSignal<{ from: typeof load; data?: Data; failure?: Failure }>();
  const wanted = useSignal(load);
  const reload = useMemo(
    () =>
      coalesce(async () => {
        const from = wanted.value;
        try {
          result.value = { from, data: await from() };
        } catch (error) {
          const data = result.value?.from === from ? result.value.data : undefined;
          result.value = { from, data, failure: Failure.from(error) };
        }
      }),
    [result, wanted],
  );
  useEffect(() => {
    wanted.value = load;
    void reload();
  }, [load, version]);
  const current = result.value?.from === load ? result.value : undefined;
  return { data: current?.data, failure: current?.failure, reload };
}
