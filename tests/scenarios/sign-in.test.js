import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { bearer } from "../support/http.js";
import { PASSPHRASE, Venia } from "../support/venia.js";

const SIGNED_OUT = { status: 401, code: "unauthorized" };

async function claimed(t) {
  const venia = await Venia.start(t);
  await venia.choosePassphrase();
  return venia;
}

const signIn = (venia, passphrase) => venia.apiWith().post("/session", { passphrase, browser: false });

/** Signs in as a browser does, and returns both halves of its credential as headers. */
async function signInBrowser(venia) {
  const body = JSON.stringify({ passphrase: PASSPHRASE, browser: true });
  const { headers, text } = await venia.apiWith().send("POST", "/session", body);
  const [setCookie] = headers["set-cookie"];
  const [cookie, key] = [{ cookie: setCookie.split(";")[0] }, bearer(JSON.parse(text).key)];
  return { setCookie, cookie, key, api: venia.apiWith({ ...cookie, ...key }) };
}

describe("the first run", () => {
  test("takes the one-time code, once, and a passphrase of some length", async (t) => {
    const venia = await Venia.start(t);
    const anyone = venia.apiWith();
    const setUp = (code, passphrase) => anyone.post("/setup", { code, passphrase, browser: false });
    const code = await venia.setupCode();

    await assert.rejects(setUp("made-up", PASSPHRASE), { code: "bad_link" });
    await assert.rejects(setUp(code, "short"), { code: "weak_passphrase" });
    const { key } = await setUp(code, PASSPHRASE);

    assert.deepEqual(await venia.apiWith(bearer(key)).get("/session"), { state: "signed_in" });
    assert.deepEqual(await anyone.get("/session"), { state: "signed_out" });
    await assert.rejects(setUp(code, "someone else's words"), { code: "bad_link" });
    assert.doesNotMatch(await venia.run("--no-open", "--listen", new URL(venia.url).host), /setup/);
  });
});

describe("signing in", () => {
  test("takes the right passphrase", async (t) => {
    const venia = await claimed(t);

    await assert.rejects(signIn(venia, "seven green kittens"), { code: "wrong_passphrase" });
    const { key } = await signIn(venia, PASSPHRASE);

    await venia.apiWith(bearer(key)).post("/agents", { name: "coder" });
  });

  test("is throttled after a run of wrong guesses, even when they come all at once", async (t) => {
    const venia = await claimed(t);

    const guesses = Array.from({ length: 30 }, (_, n) => signIn(venia, `wrong guess ${n}`));
    const codes = (await Promise.allSettled(guesses)).map(({ reason }) => reason.code);

    assert.deepEqual(new Set(codes), new Set(["wrong_passphrase", "too_many_attempts"]));
    assert.ok(codes.filter((code) => code === "wrong_passphrase").length <= 10, `${codes}`);
  });

  test("gives a browser two halves, each useless alone", async (t) => {
    const venia = await claimed(t);
    const { setCookie, cookie, key, api } = await signInBrowser(venia);
    const other = await signInBrowser(venia);

    assert.match(setCookie, /(?=.*HttpOnly).*SameSite=Strict/i);
    assert.deepEqual(await api.get("/cards"), []);
    for (const headers of [cookie, key, bearer(cookie.cookie.split("=")[1]), { ...cookie, ...other.key }]) {
      await assert.rejects(venia.apiWith(headers).get("/cards"), SIGNED_OUT);
      await assert.rejects(venia.apiWith(headers).post("/agents", { name: "coder" }), SIGNED_OUT);
    }
  });

  test("outlasts a restart, but not signing out", async (t) => {
    const venia = await claimed(t);
    const { api } = await signInBrowser(venia);

    await venia.restart();
    assert.deepEqual(await api.get("/cards"), []);

    await api.delete("/session");
    await assert.rejects(api.get("/cards"), SIGNED_OUT);
  });
});

test("a new passphrase takes the current one, and ends every other session", async (t) => {
  const venia = await claimed(t);
  const [here, elsewhere] = [await signInBrowser(venia), await signInBrowser(venia)];
  const passphrase = "nine blue teapots";

  await assert.rejects(here.api.put("/passphrase", { current: "a guess", passphrase }), {
    code: "wrong_passphrase",
  });
  await here.api.put("/passphrase", { current: PASSPHRASE, passphrase });

  assert.deepEqual(await here.api.get("/cards"), []);
  await assert.rejects(elsewhere.api.get("/cards"), SIGNED_OUT);
  await assert.rejects(signIn(venia, PASSPHRASE), { code: "wrong_passphrase" });
  await signIn(venia, passphrase);
});
