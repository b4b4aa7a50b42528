import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { defer, temporaryFolder } from "./cleanup.js";
import { Api, bearer } from "./http.js";
import { Process, run } from "./processes.js";
import { eventually, inBackground, PATIENCE_MS, until } from "./wait.js";

assert.ok(process.env.VENIA_BIN, "set VENIA_BIN to the venia binary, or run scripts/test");

export const BINARY = resolve(process.env.VENIA_BIN);
export const PASSPHRASE = "seven green kettles";
export const ANY_PORT = "127.0.0.1:0";

/** One installation of Venia in a temporary home: its server, its command line and its owner's API. */
export class Venia {
  ownerToken = randomUUID();
  #earlierOutput = "";

  /** An installation in which nothing has run yet. */
  static async install(t) {
    return new Venia(await temporaryFolder(t));
  }

  static async start(t, options) {
    return (await Venia.install(t)).start(t, options);
  }

  constructor(home) {
    this.home = home;
    this.dataFolder = join(home, "data");
    this.serverFile = join(this.dataFolder, "server.json");
    /** What any program of the user's has, an agent's shell included. */
    this.shellEnv = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      LANG: "C.UTF-8",
      VENIA_HOME: this.dataFolder,
      VENIA_CLAUDE: "",
      VENIA_CODEX: "",
      // Left unset, it would mean the real user's bus, and so their keychain.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, "no-bus")}`,
    };
    this.ownerEnv = { ...this.shellEnv, VENIA_OWNER_TOKEN: this.ownerToken };
  }

  async start(t, { database, env } = {}) {
    Object.assign(this.ownerEnv, env);
    this.serveFlags = database ? ["--database", database] : [];
    defer(t, async () => {
      await this.server.kill();
      assert.doesNotMatch(this.output, /panicked/);
    });
    await this.#serve(ANY_PORT);
    return this;
  }

  async #serve(address) {
    await rm(this.serverFile, { force: true });
    const args = ["serve", "--listen", address, ...this.serveFlags];
    this.server = new Process(BINARY, args, { env: this.ownerEnv, cwd: this.home });
    await eventually(() => this.server.child.exitCode !== null || this.locate());
    assert.equal(this.server.child.exitCode, null, `venia serve exited:\n${this.output}`);
  }

  /** Reads where the running server says it is. */
  async locate() {
    const found = JSON.parse(await readFile(this.serverFile, "utf8"));
    this.url = found.url.replace(/\/$/, "");
    this.api = this.apiWith(bearer(this.ownerToken));
    return found;
  }

  async restart(signal = "SIGKILL", address = new URL(this.url).host) {
    await this.server.kill(signal);
    this.#earlierOutput = this.output;
    await this.#serve(address);
  }

  /** All that the server has printed. */
  get output() {
    return this.#earlierOutput + this.server.stdout + this.server.stderr;
  }

  apiWith(headers) {
    return new Api(this.url, headers);
  }

  /** Runs a command that may fail. */
  attempt(args, options) {
    return run(BINARY, args, { env: this.ownerEnv, cwd: this.home, timeout: PATIENCE_MS, ...options });
  }

  async run(...args) {
    const { status, stdout, stderr } = await this.attempt(args);
    assert.equal(status, 0, `venia ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  async json(...args) {
    return JSON.parse(await this.run(...args, "--json"));
  }

  /** The code in the one-time link that `venia` prints on a first run. */
  async setupCode() {
    const { url } = await this.json("--no-open", "--listen", ANY_PORT);
    assert.match(url, /#\/setup\/.+/);
    return url.split("/").at(-1);
  }

  async choosePassphrase() {
    const code = await this.setupCode();
    await this.apiWith().post("/setup", { code, passphrase: PASSPHRASE, browser: false });
  }

  addConnector(name, connector, settings) {
    return this.api.post("/connectors", { name, ...connector.address, ...settings });
  }

  connector = (name) => this.api.get(`/connectors/${name}`);

  connectorNames = async () => (await this.api.get("/connectors")).map(({ name }) => name).sort();

  /** Waits for a connector to be in `state`, and returns it. */
  connectorIs(name, state) {
    return eventually(async () => {
      const connector = await this.connector(name);
      assert.equal(connector.state, state, `${name} is ${connector.state}: ${connector.failure?.detail}`);
      return connector;
    });
  }

  /** Writes files into the home folder, by path. An object is written as JSON. */
  async writeFiles(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = resolve(this.home, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    }
  }

  readFile = (name) => readFile(join(this.home, name), "utf8");

  /** Adds an agent with these connectors, and returns its token. */
  async addAgent(name, connectors) {
    await this.api.post("/agents", { name });
    await this.api.post(`/agents/${name}/grants`, { grant: connectors });
    return (await this.api.post(`/agents/${name}/tokens`)).token;
  }

  cards = () => this.api.get("/cards");
  card = ({ id }) => this.api.get(`/cards/${id}`);
  allow = ({ id }, answer) => this.api.post(`/cards/${id}/allow`, answer);
  deny = ({ id }, answer) => this.api.post(`/cards/${id}/deny`, answer);

  /** Starts a call that must stop on a new card. Returns the card, and the promise of the call's reply. */
  async cardFor(startCall) {
    const known = new Set((await this.cards()).map((card) => card.id));
    const reply = inBackground(startCall());
    return { card: await this.nextCard(reply, known), reply };
  }

  /** Waits for an open card that is not `known`, and fails at once if `work` ends without one. */
  async nextCard(work, known = new Set()) {
    let ending;
    work.then(JSON.stringify, String).then((text) => {
      ending = text;
    });
    const card = await until("a card", async () => {
      return (await this.cards()).find(({ id }) => !known.has(id)) ?? ending;
    });
    assert.notEqual(card, ending, `expected a card, but got: ${ending}`);
    return card;
  }

  /** Waits for a line of the activity log that has all these fields. */
  logged(fields) {
    const matches = (line) => Object.entries(fields).every(([key, value]) => line[key] === value);
    return eventually(async () => {
      const lines = await this.api.get("/activity");
      const line = lines.find(matches);
      assert.ok(line, `no line has ${JSON.stringify(fields)} in ${JSON.stringify(lines, null, 1)}`);
      return line;
    });
  }

  cardEnds(card, state) {
    return eventually(async () => assert.equal((await this.card(card)).state, state));
  }
}
