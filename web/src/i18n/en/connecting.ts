import { grammarOf, type Part, rich } from "../grammar";

const { list, plural } = grammarOf("en");

/** A connector's keys, sign-in, rules and projects. */
export const connecting = {
  keys: {
    title: "Keys",
    change: "Change key",
    save: "Save and reconnect",
    patience: "Reconnecting…",
    saved: "The change is saved.",
    unchanged: "Unchanged",
    drop: (name: string) => `Remove ${name}`,
    hints: {
      program: "The program gets them as environment variables.",
      service: "Type a header’s whole value, with “Bearer” in front if the service wants it.",
    },
  },
  signIn: {
    title: (name: string) => `Sign in to ${name} to use it`,
    whatHappens:
      "The service’s own page opens in a new tab, where you sign in and choose what to allow. Venia never sees your password. It keeps the access encrypted and renews it by itself.",
    moreTitle: (name: string) => `${name} needs more access`,
    moreLead:
      "A call needed more than you allowed. The service’s page opens in a new tab and shows what it asks for.",
    giveMore: "Allow more access",
    wantsMoreBadge: "More access",
    expired: "Your access has expired. Sign in again.",
    signedIn: "Signed in",
    signedInLead: "Access renews by itself. Signing out revokes it at the service, and Venia forgets it.",
    issuer: "Sign-in service",
    scopes: "Access",
    underWay: "Finish signing in on the service’s page. This page then updates by itself.",
    openAgain: "Open that page",
    elsewhere: "Is your browser on another machine?",
    finalAddress: "Final address",
    finalAddressHint:
      "After you sign in, that browser ends on a page that doesn’t load. Copy its whole address here.",
    notFinal: "Paste the whole address, with all that follows its question mark.",
    finish: "Finish signing in",
    revocations: {
      revoked: "Signed out. The service has revoked the access, and Venia has forgotten it.",
      not_supported:
        "Signed out, and Venia has forgotten the access. This service offers no way to revoke it, so remove Venia in your account there.",
      failed:
        "Signed out, and Venia has forgotten the access. The service didn’t confirm revoking it, so remove Venia in your account there.",
    },
    enterClient: "Enter client ID…",
    register:
      "Some services let in only apps that you register with them. Register one in the service’s developer settings with this callback address, then enter the ID that it gives you.",
    callback: "Callback address",
    clientId: "Client ID",
    clientIdHint: "Empty it to let Venia register by itself.",
    clientSecret: "Client secret",
    clientSecretHint: "Only if the service gave you one. It is never shown again.",
    saveClient: "Save client ID",
  },
  unasked: {
    badge: "Allowed without asking",
    risk: "This never ends by itself. Any page, mail or file that the agent reads could talk it into using this tool to send anything to anyone, and you would not be asked. “Allow always…” on a card is safer, as it fixes where calls go.",
    accept: "Accept the risk and allow",
    notOffered: "A tool that deletes or may expose a secret can’t be allowed without asking.",
    noAgents: "Grant this connector to an agent first.",
    onlyReads: "This tool only reads, so it seldom asks anyway.",
    otherRules: "These rules also apply to it:",
  },
  projects: {
    title: "Projects",
    summary: (count: number) =>
      count > 0
        ? plural(count, "# folder has its own connectors", "# folders have their own connectors")
        : "Give a folder its own connectors",
    lead: "A client that works in a project’s folder gets only that project’s connectors. Anywhere else it gets the Personal ones.",
    add: "New project",
    submit: "Add project",
    folder: "Folder",
    folderHint: "Its whole path on this machine.",
    uses: (connectors: Part) => rich`Uses ${connectors}`,
    usesNone: "No connectors yet. Tick this project on a connector’s page.",
    removeConsequence:
      "Its folder and its connectors stay. Clients that work there get the Personal connectors instead.",
    where: "Where it is used",
    whereLead: "An agent that you granted it to sees it only in these places.",
    personal: "Personal",
    personalHint: "Anywhere outside a project",
    notIn: (projects: string[]) => `not used in ${list(projects)}`,
    onlyInProjects: "not used outside projects",
    nowhere: "It is used nowhere, so no agent sees its tools.",
    perProject: "One copy per project",
    perProjectHint: "For a connector that depends on its folder. Each copy gets its project’s folder.",
    manage: "Add or remove projects",
    alsoIn: "Include a project folder’s own settings",
    look: "Read this folder",
  },
};
