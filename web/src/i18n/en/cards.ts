import type { Reason } from "../../api/types";
import { grammarOf, type Part, rich } from "../grammar";

const { plural } = grammarOf("en");

/** A tool named like "send message" reads as a deed. One named like "browser click" has to be "used". */
const STARTS_WITH_VERB =
  /^(add|append|apply|archive|assign|cancel|close|copy|create|delete|deploy|download|drop|edit|execute|fetch|find|forward|get|insert|invite|list|merge|move|open|pay|post|publish|push|read|remove|rename|replace|reply|run|save|schedule|search|send|set|share|start|stop|submit|transfer|update|upload|write)\b/;

interface Headline {
  open: boolean;
  /** The tool's name as plain words. `action` is the same, ready to show. */
  words: string;
  action: Part;
  connector: Part;
}

export const cards = {
  card: {
    pageTitle: "Card",
    headline: ({ open, words, action, connector }: Headline) =>
      rich`${open ? "Wants" : "Asked"} to ${STARTS_WITH_VERB.test(words) ? "" : "use "}${action} with ${connector}`,
    requests: {
      "sampling/createMessage": (open: boolean, connector: Part) =>
        rich`${connector} ${open ? "wants" : "asked"} to put this to the agent’s model`,
      "resources/read": (open: boolean, connector: Part) =>
        rich`${open ? "Wants" : "Asked"} to read a resource from ${connector}`,
      "resources/subscribe": (open: boolean, connector: Part) =>
        rich`${open ? "Wants" : "Asked"} to follow changes to a resource from ${connector}`,
      "prompts/get": (open: boolean, connector: Part) =>
        rich`${open ? "Wants" : "Asked"} to get a prompt from ${connector}`,
    },
    aboutRequests: {
      "sampling/createMessage":
        "The connector wrote this conversation. The client’s model continues it, and its answer goes back to the connector.",
      "resources/read":
        "A resource is a file, page or record that the connector offers. Its content goes to the agent.",
      "resources/subscribe": "The connector tells the agent each time that this resource changes.",
      "prompts/get": "A prompt is text that the connector writes for the agent’s model, from these values.",
    },
    pending:
      "The client couldn’t wait any longer. If you allow this, it runs only when the agent repeats the call.",
    via: (client: Part) => rich`via ${client}`,
    goesTo: {
      service: (address: Part) => rich`Goes to ${address}`,
      borrowed: (program: Part) => rich`Goes through ${program}, with its login`,
      program: (program: Part) => rich`Goes to ${program}, a program on this machine`,
    },
    why: "Why it asks",
    whyChanged: "The tool has changed",
    askedBy: "Whose request",
    askers: { owner: "Yours", teammate: "A teammate’s", guest: "A guest’s" },
    replyGoes: "Reply goes to",
    places: {
      owner_dm: "Only you",
      team: "Your team",
      with_guests: "Your team and guests",
      unreadable: "A place you can’t read",
    },
    edited: "Edited by you",
    details: "Details",
    showRaw: "Raw JSON",
    showFields: "Show fields",
    noArguments: "Nothing is sent but the tool’s name.",
    emptyText: "empty",
    moreFields: (count: number) => plural(count, "# more field", "# more fields"),
    moreValues: (count: number) => plural(count, "# more value", "# more values"),
    describedAs: (connector: string) => `As ${connector} describes it:`,
    undescribed: "The connector gives no description.",
    hiddenText:
      "This card holds hidden characters or long runs of blanks, which can disguise what is sent. Each is marked where it appears.",
    secrets: {
      may_hold: "What is read may hold a secret, and it goes to the agent’s model.",
      reveals: "This shows or creates a secret, and it goes to the agent’s model.",
    },
    toolChanged: "This tool’s definition has changed since you accepted it.",
    mayBeDone:
      "This may have been done already: the same call was sent within the last hour and no answer came. Check before you allow it again.",
    seeChange: "See the difference",
    yourWords: (words: string) => `You wrote: “${words}”`,
    unsentWords: (words: string) => `Not sent: “${words}”`,
    unsentEdit: "Your edit was not sent",
  },
  /** Common argument names that need more than a capital letter. */
  fieldNames: { url: "URL", uri: "URI", id: "ID", sql: "SQL", html: "HTML", cwd: "Folder" } as Record<
    string,
    string
  >,
  sampling: {
    badge: "Uses the agent’s model",
    why: "The connector would read the model’s answer",
    asker: "The connector’s",
    speakers: {
      system: "Instructions for the model",
      user: "Written as the user",
      assistant: "Written as the model",
    },
    notText: "Something other than text. It is listed below.",
    more: (count: number) => plural(count, "# more message", "# more messages"),
  },
  answers: {
    once: "Allow once",
    offer: { while: "Allow for a while", always: "Allow always…" },
    edit: "Edit",
    deny: "Deny",
    allowEdited: "Allow with my edit",
    allowAnyway: "Allow anyway",
    discardEdit: "Discard edit",
    note: "Note or reason (optional)",
    remember: "Remember if I deny",
    denyMakesRule: "Denying also makes this rule:",
    scope: {
      while: "For the next 30 minutes, in this client session:",
      always: "From now on, until you revoke it:",
    },
    confirm: { while: "Allow for 30 minutes", always: "Allow and make the rule" },
    undo: {
      while: "Deletions still ask. You can end it early.",
      always: "Deletions still ask. You can revoke it in Rules.",
    },
  },
  edit: {
    mode: "How to edit",
    modes: { fields: "Fields", json: "JSON" },
    json: "Arguments as JSON",
    judgedAgain: "Only your version runs, once it has been checked again.",
    notJson: "This isn’t valid JSON yet. Check its quotes, commas and brackets.",
    reallyHolds: "With its hidden characters marked, this reads:",
    valueTooLong: "Too long to edit here. It is sent unchanged unless you leave it out.",
    remove: (field: string) => `Leave out ${field}`,
    removed: "Left out",
    restore: "Put back",
  },
  cardStates: {
    open: "Waiting",
    allowed: "Allowed",
    denied: "Denied",
    expired: "Expired",
    cancelled: "Cancelled",
    revoked: "Access revoked",
    tool_changed: "Tool changed",
    restarted: "Venia restarted",
  },
  endings: {
    denied: "Nothing ran.",
    expired: "Nobody answered in time, so nothing ran.",
    cancelled: "The client stopped waiting, so nothing ran.",
    revoked: "The agent may no longer make this call, so nothing ran.",
    tool_changed: "Its definition changed while the card waited, so nothing ran.",
    restarted: "That ended this card, and nothing ran. The agent can ask again.",
  },
  outcomes: {
    waiting: "Waiting",
    allowed: "Not run yet",
    running: "Running",
    done: "Done",
    failed: "Failed",
    not_run: "Not run",
    cancelled: "Cancelled",
    unknown: "Outcome unknown",
  },
  outcomeSentences: {
    waiting: "It is about to run.",
    allowed: "It has not run yet. It runs when the agent repeats the call, so ask it to try again.",
    running: "It is running…",
    done: "It ran once.",
    failed: "The call failed.",
    not_run: "In the end it did not run.",
    cancelled: "The client cancelled it, perhaps after it took effect.",
    unknown: "The outcome is unknown: it was sent but no answer came. Check before trying again.",
  },
  reasons: {
    "not-granted": "The agent has no access to this tool",
    "venia-itself": "It points at Venia’s own data or address",
    mode: "The privacy mode rules it out",
    guest: "A guest asked for it",
    "foreign-data": "It carries data from someone else’s connectors",
    "unreadable-place": "It was asked where you can’t read",
    "guests-present": "Guests would read the result",
    "owner-rule": "One of your rules covers it",
    "secret-elsewhere": "Secrets are shown only to you, in private",
    sealed: "A secret was revealed earlier in this request",
    secret: "It may expose a secret",
    destructive: "It may be impossible to undo",
    "guests-reading": "Guests can read the reply",
    "standing-rule": "Your rule allows it",
    address: "It opens a web address that you never gave",
    "always-rule": "Your “always” rule allows it",
    "outside-text": "Outside text has paused your “always” rule",
    change: "It sends or changes something",
    read: "It only reads",
    "team-read": "A teammate wants it to read for them",
    reply: "It is the agent’s reply",
    "carries-nothing": "It carries no text",
    brain: "It would put connector data in the Brain",
    whiteboard: "It draws on a whiteboard",
    "after-connector": "It may carry what a connector returned",
    workspace: "It stays in the workspace",
  } satisfies Record<Reason, string>,
};
