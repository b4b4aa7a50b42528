import type { ComponentChild } from "preact";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

const PATHS = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  connectors: "M9 3v4M15 3v4M6 7h12v4a6 6 0 0 1-12 0zM12 17v4",
  agents: "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 8V4M9 13v2M15 13v2",
  rules: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  settings:
    "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  read: "M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7-10-7-10-7zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  write: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  destructive: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  service: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  program: "M5 5h14v11H5zM2 19h20",
  borrowed: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  project: "M3 5h6l2 3h10v11H3z",
  clock: `${RING}M12 7v5l3 2`,
  info: `${RING}M12 11v5M12 8v.01`,
  warning: "M12 4l10 16H2zM12 10v4M12 17v.01",
  stop: `${RING}M6 6l12 12`,
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  next: "M9 6l6 6-6 6",
  back: "M15 6l-6 6 6 6",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ComponentChild {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo(): ComponentChild {
  return (
    <p class="logo">
      <img src="/favicon.svg" alt="" />
      Venia
    </p>
  );
}
