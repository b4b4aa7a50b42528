import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "../support/cleanup.js";
import { Agent, failed } from "../support/client.js";
import { Connector, filesystemServer } from "../support/connector.js";
import { isAlive } from "../support/processes.js";
import { variable } from "../support/secrets.js";
import { Venia } from "../support/venia.js";
import { eventually, until } from "../support/wait.js";

const WHEREABOUTS = fileURLToPath(new URL("../support/programs/whereabouts.js", import.meta.url));

/** The projects `shop` and `blog` share the program `here`; `orders` is the shop's, and `mail` is Personal. */
async function twoProjects(t) {
  const [venia, office, base] = [await Venia.start(t), await Connector.start(t), await temporaryFolder(t)];
  const folders = {
    shop: join(base, "shop"),
    blog: join(base, "mi blog"),
    elsewhere: join(base, "shop-old"),
  };
  for (const folder of Object.values(folders)) await mkdir(join(folder, "src"), { recursive: true });
  for (const name of ["shop", "blog"]) await venia.run("project", "add", name, folders[name]);
  const assign = (name, projects) =>
    venia.run("connector", "set", name, "--personal", "false", "--projects", projects);
  await venia.run("add", "here", "--", process.execPath, WHEREABOUTS);
  await venia.addConnector("orders", office);
  await venia.addConnector("mail", office);
  await assign("here", "shop,blog");
  await assign("orders", "shop");
  const token = await venia.addAgent("coder", ["here", "orders", "mail"]);
  return { venia, office, folders, token, assign };
}

async function connectorsOf(agent) {
  return [...new Set((await agent.toolNames()).map((name) => name.split("__")[0]))].sort();
}

const WAYS = {
  "its roots": (t, { venia, token }, folder) => Agent.overHttp(t, venia, token, { roots: [folder] }),
  "the folder of `venia mcp`": (t, { venia }, cwd) => Agent.overStdio(t, venia, "coder", { cwd }),
};

for (const [way, connect] of Object.entries(WAYS)) {
  describe(`a client that is placed by ${way}`, () => {
    test("gets only its project's connectors, and the Personal ones anywhere else", async (t) => {
      const stage = await twoProjects(t);
      const { folders, office } = stage;
      const shop = await connect(t, stage, join(folders.shop, "src"));
      const blog = await connect(t, stage, folders.blog);
      const outside = await connect(t, stage, folders.elsewhere);

      const offered = await Promise.all([shop, blog, outside].map(connectorsOf));

      assert.deepEqual(offered, [["here", "orders"], ["here"], ["mail"]]);
      assert.match(failed(await blog.call("orders__list_messages")), /did not run/);
      assert.match(failed(await shop.call("mail__list_messages")), /did not run/);
      assert.match(failed(await outside.call("orders__list_messages")), /did not run/);
      assert.deepEqual(office.calls, []);
    });

    test("has a shared program run in its own project, whoever called first", async (t) => {
      const stage = await twoProjects(t);
      const { shop, blog } = stage.folders;
      const agents = await Promise.all([shop, blog, join(shop, "src")].map((it) => connect(t, stage, it)));
      const askAll = (name) => Promise.all(agents.map((agent) => agent.runs(`here__${name}`)));

      assert.deepEqual(await askAll("get_folder"), [shop, blog, shop]);
      assert.deepEqual(await askAll("get_roots"), [shop, blog, shop]);
      assert.equal(new Set(await askAll("get_pid")).size, 2);
    });
  });
}

describe("a project", () => {
  test("can be named in the address, and a wrong name is refused", async (t) => {
    const { venia, token, folders } = await twoProjects(t);
    const connect = (name) => Agent.overHttp(t, venia, token, { query: `?project=${name}` });

    assert.equal(await (await connect("blog")).runs("here__get_folder"), folders.blog);
    await assert.rejects(async () => (await connect("blogg")).toolNames(), /blogg/);
  });

  test("follows a client whose roots change", async (t) => {
    const { venia, token, folders } = await twoProjects(t);
    const agent = await Agent.overHttp(t, venia, token, { roots: [folders.shop] });
    assert.equal(await agent.runs("here__get_folder"), folders.shop);
    const changes = agent.listChanges;

    agent.roots = [folders.blog];
    await agent.client.sendRootsListChanged();

    await until("the agent to hear that its tools changed", () => agent.listChanges > changes);
    assert.equal(await agent.runs("here__get_folder"), folders.blog);
    assert.deepEqual(await connectorsOf(agent), ["here"]);
  });

  test("gives no connector that the agent was not granted", async (t) => {
    const { venia, folders } = await twoProjects(t);
    await venia.run("revoke", "coder", "orders");

    const agent = await Agent.overStdio(t, venia, "coder", { cwd: folders.shop });

    assert.deepEqual(await connectorsOf(agent), ["here"]);
  });

  test("confines the official filesystem server to its own folder", async (t) => {
    const { venia, folders, assign } = await twoProjects(t);
    await venia.addConnector("files", filesystemServer(variable("workspaceFolder")));
    await assign("files", "shop,blog");
    await venia.run("grant", "coder", "files");

    for (const cwd of [folders.shop, folders.blog]) {
      const agent = await Agent.overStdio(t, venia, "coder", { cwd });
      await eventually(async () => {
        const allowed = await agent.runs("files__list_allowed_directories");
        assert.deepEqual(allowed.split("\n").slice(1), [cwd]);
      });
    }
  });

  test("does not widen a server that was given a narrower folder", async (t) => {
    const { venia, folders, assign } = await twoProjects(t);
    const narrow = join(folders.shop, "src");
    await venia.addConnector("files", filesystemServer(narrow));
    await assign("files", "shop");
    await venia.run("grant", "coder", "files");
    const agent = await Agent.overStdio(t, venia, "coder", { cwd: folders.shop });

    // The server asks for roots in the background, so one early answer would prove nothing.
    for (let round = 0; round < 10; round++) {
      await agent.runs("files__list_directory", { path: narrow });
      assert.match(failed(await agent.call("files__list_directory", { path: folders.shop })), /denied/i);
    }
  });

  test("that is removed has its programs stopped, and its connectors do not turn Personal", async (t) => {
    const { venia, folders } = await twoProjects(t);
    const agent = await Agent.overStdio(t, venia, "coder", { cwd: folders.shop });
    const pid = await agent.runs("here__get_pid");

    await venia.run("project", "remove", "shop");

    await until("its program to stop", () => !isAlive(pid));
    assert.deepEqual(await connectorsOf(agent), ["mail"]);
  });

  test("needs a whole path to a folder that exists", async (t) => {
    const venia = await Venia.start(t);

    for (const folder of ["shop", join(venia.home, "missing"), venia.serverFile]) {
      await assert.rejects(venia.api.post("/projects", { name: "shop", folder }), { code: "bad_folder" });
    }

    assert.deepEqual(await venia.json("project", "list"), []);
  });
});
