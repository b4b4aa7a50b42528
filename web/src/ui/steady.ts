import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Longer than a double click, and than the time it takes to hold back a finger already on its way. */
const SETTLE_MS = 600;

interface Watched {
  top: number;
  unsettle(): void;
}

const watched = new Map<Element, Watched>();
let pageHeight = 0;

function topOf(element: Element): number {
  return Math.round(element.getBoundingClientRect().top + scrollY);
}

const resizes = new ResizeObserver((changes) => {
  // A page that gets shorter may scroll by itself, and so move elements whose place in it is the same.
  const slid = document.body.offsetHeight < pageHeight;
  pageHeight = document.body.offsetHeight;
  const resized = new Set(changes.map((change) => change.target));
  for (const [element, place] of watched) {
    const top = topOf(element);
    if (top !== place.top || (slid && !resized.has(element))) place.unsettle();
    place.top = top;
  }
});
resizes.observe(document.body);

export function unsettleAll(): void {
  for (const place of watched.values()) place.unsettle();
}

document.addEventListener("visibilitychange", unsettleAll);

/**
 * False for a moment after the element appears, moves or takes another `shape`,
 * so that a click aimed at what was there before decides nothing.
 */
export function useSteady(target: RefObject<HTMLElement | null>, shape: unknown): boolean {
  const steady = useSignal(false);
  useLayoutEffect(() => {
    const element = target.current;
    if (!element) return;
    let timer: number | undefined;
    function unsettle(): void {
      steady.value = false;
      clearTimeout(timer);
      timer = setTimeout(() => {
        steady.value = true;
      }, SETTLE_MS);
    }
    unsettle();
    watched.set(element, { top: topOf(element), unsettle });
    resizes.observe(element);
    return () => {
      clearTimeout(timer);
      watched.delete(element);
      resizes.unobserve(element);
    };
  }, [shape]);
  return steady.value;
}
