import type { Finding } from "../../api/types";
import { grammarOf, type Part, rich } from "../grammar";

const { list, number, plural } = grammarOf("en");

const SET_UP_AGAIN = "Apply the change below to mend it.";

/** Other programs: borrowing and copying their connectors, and setting them up as clients. */
export const programs = {
  found: {
    title: "Connectors you already have",
    summary: "Borrow from Claude Code and Codex, or copy from other programs",
    lead: "Use what you have set up elsewhere. No agent gets any of it until you grant it.",
    borrowed: "Borrowed",
    borrowedLead:
      "What is connected in Claude Code or Codex works here with no second sign-in. Every call passes the gate first.",
    terms: (program: string) =>
      `The login stays with ${program}, and Venia never receives it. Requests can leave this machine, and your agreement with that program’s provider applies.`,
    termsOfBoth:
      "The logins stay with each program, and Venia never receives them. Your agreement with that program’s provider applies.",
    check: "Check again",
    checking: "Checking…",
    onThisMachine: (program: string) => `${program} on this machine`,
    notInstalled: "Not installed.",
    count: (count: number) =>
      count > 0 ? plural(count, "Found # connector.", "Found # connectors.") : "Found no connectors.",
    failed: (program: string) =>
      `${program} couldn’t list its connectors. Mend the cause below, then check again.`,
    account: "From your account",
    server: "From its settings",
    remedies: {
      pending: "It is still starting. Wait a moment, then check again.",
      account: {
        claude: (name: Part) =>
          rich`Reconnect ${name} at claude.ai, under Settings, Connectors. Then check again.`,
        codex: (name: Part) =>
          rich`Run “codex login”, and reconnect ${name} in ChatGPT, under Settings, Apps. Then check again.`,
      },
      signIn: {
        claude: (name: Part) =>
          rich`In Claude Code, type /mcp, choose ${name} and sign in. Then check again.`,
        codex: (name: Part) => rich`Run “codex mcp login ${name}” in a terminal. Then check again.`,
      },
      failed: (program: string, name: Part) =>
        rich`In ${program}, type /mcp to see why ${name} fails. Mend it there, then check again.`,
    },
    borrow: "Add to Venia",
    states: { ready: "Ready", needs_sign_in: "Needs sign-in", failed: "Failed", pending: "Starting…" },
  },
  copying: {
    title: "Copy from other programs",
    lead: "Venia reads the settings of Claude Desktop, Cursor, VS Code, Gemini CLI and Windsurf, and shows you what it finds. Their files are not changed.",
    look: "Look for connectors",
    lookAgain: "Look again",
    none: "No connectors were found in other programs’ settings.",
    unreadable: "Venia couldn’t read this, and left it alone:",
    block: "mcpServers block",
    blockHint: "Paste it from the server’s README. Nothing runs until you have seen the preview.",
    preview: "Preview",
    nonePasted: "That text describes no server that Venia can add.",
    count: (count: number) => plural(count, "# connector found", "# connectors found"),
    forProject: (folder: string) => `for ${folder}`,
    keys: (names: string[]) => `Keys: ${names.join(", ")}`,
    nameHere: "Name in Venia",
    already: "Already in Venia",
    disabled: "Switched off there",
    added: "Added",
    submit: (count: number) =>
      count > 0 ? plural(count, "Add # connector", "Add # connectors") : "Add connectors",
    consequence:
      "A program runs on this machine, as you. Requests to a service leave it, under that service’s privacy policy. Keys are stored encrypted and never shown again.",
  },
  notices: {
    title: (count: number) => plural(count, "# new connector found", "# new connectors found"),
    badge: (count: number) => `${number(count)} new`,
    nothingOn: "Nothing was switched on.",
    decideIn: (agents: Part) => rich`Open ${agents} to choose what it may use.`,
    dismiss: "Dismiss",
    meaning: (agent: string) =>
      `Allow gives a connector to ${agent} only, and so to any client that connects as it. Not now hides the line here.`,
    allow: "Allow",
    notNow: "Not now",
  },
  clients: {
    title: "Programs on this machine",
    lead: "Venia can register itself in these, so there is no token to copy.",
    easiest: (programs: Part) =>
      rich`The easiest way: let Venia set up ${programs} for you. Or do it by hand below.`,
    usedBy: (programs: Part) => rich`Set up in ${programs}, with no need for a token.`,
    setUp: (program: string) => `Set up ${program}`,
    connectsAs: (agent: string) => `Connects as ${agent}`,
    registered: "Connects to Venia",
    notSetUp: "Found on this machine, not set up yet",
    notFound: "Not found on this machine",
    toMend: (count: number) => `${number(count)} to mend`,
    change: "What will change",
    again: "Change the set-up",
    changeLead: (program: string) =>
      `This registers Venia in ${program} so that each action asks once, and lengthens its time-out where it has one to outlast a card. Nothing is written until you apply it.`,
    agentHint: (program: string) => `${program} connects as this agent, and sees only what you grant it.`,
    newAgent: (name: string) => `${name} (new)`,
    move: "Move its own servers into Venia",
    moveHint: (names: string[]) =>
      `It calls ${list(names)} directly, which skips the gate. Each one that starts in Venia is granted to this agent; any other stays.`,
    block: "Block direct calls to its account connectors",
    blockHint: "Those skip the gate too. Grant the borrowed ones instead, and it reaches them through Venia.",
    noChange: "No file needs to change.",
    apply: "Apply the change",
    done: (program: string) => `${program} is set up. Restart it to pick up the change.`,
    moved: (names: string[]) => `Moved into Venia: ${list(names)}.`,
    madeProjects: (names: string[]) =>
      `${plural(names.length, "New project", "New projects")}: ${list(names)}. A connector that you add later works there only once you tick the project on its page.`,
    left: (name: Part) => rich`${name} stays where it is.`,
    grantNext: (agent: string) => `Choose what ${agent} may use`,
    undoTitle: "Undo the set-up",
    undoLead: (program: string) => `Puts back what Venia changed in ${program}. You see the change first.`,
    undo: "Undo",
    undoRemoves:
      "If the set-up made the agent, it is removed with its rules. So are the connectors moved here, unless a remaining agent has them.",
    restore: "Restore the settings",
    undone: (program: string) => `The settings of ${program} are restored. Restart it to pick up the change.`,
    diagnosis: "Diagnosis",
    allWell: "Nothing is wrong with its settings.",
    findings: {
      unreadable: {
        problem: (cause: Part) => rich`Its settings have a fault: ${cause}`,
        remedy: "Mend that file. Venia leaves it alone until then.",
      },
      not_registered: {
        problem: (file: Part) => rich`Venia is not registered in ${file}.`,
        remedy: SET_UP_AGAIN,
      },
      program_gone: {
        problem: (path: Part) => rich`It starts Venia as ${path}, which can’t be found.`,
        remedy: SET_UP_AGAIN,
      },
      other_program: {
        problem: (path: Part) => rich`It starts another copy of Venia, ${path}.`,
        remedy: SET_UP_AGAIN,
      },
      disabled: {
        problem: (file: Part) => rich`Venia is switched off in ${file}.`,
        remedy: "Switch it on in that program’s MCP settings, and remove any rule there that denies it.",
      },
      short_timeout: {
        problem: (seconds: Part) =>
          rich`It gives up on a call after ${seconds} seconds, which can be before you answer the card.`,
        remedy: SET_UP_AGAIN,
      },
      asks_twice: {
        problem: (file: Part) =>
          rich`It asks about Venia’s tools itself, so an action asks twice. The setting is in ${file}.`,
        remedy: "Apply the change below, and remove any rule in that program that asks about Venia.",
      },
      skips_gate: {
        problem: (names: Part) => rich`It calls these servers directly, so they skip the gate: ${names}.`,
        remedy: "Tick “Move its own servers into Venia” below, and apply the change.",
      },
      block_idle: {
        problem: (setting: Part) =>
          rich`${setting} switches its hooks off, so its account connectors skip the gate.`,
        remedy: "Remove that setting in the program.",
      },
    } satisfies Record<Finding["code"], unknown>,
  },
};
