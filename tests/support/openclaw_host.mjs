// Calls the plugin's hooks as OpenClaw does, and prints what came of it.
import { readFileSync } from "node:fs";
import plugin from "../../plugins/openclaw/index.js";

const [url, silentUrl, state, phase] = process.argv.slice(2);
const example = JSON.parse(readFileSync(new URL("../../examples/openclaw.json", import.meta.url)));
const warnings = [];

function agent(settings, config = {}, folder = state) {
  const hooks = {};
  plugin.register({
    pluginConfig: { ...example.plugins.entries.hitherto.config, url, timeoutMs: 60_000, ...settings },
    config,
    runtime: { state: { resolveStateDir: () => folder } },
    logger: { warn: (line) => warnings.push(line) },
    on: (name, hook) => (hooks[name] = hook),
  });
  return async (prompt, reply, labels) => {
    const context = { agentId: "main", sessionKey: "s", trigger: "user", ...labels };
    const recalled = (await hooks.before_prompt_build({ prompt }, context))?.prependContext ?? null;
    const messages = [
      { role: "user", content: "An earlier turn." },
      { role: "assistant", content: [{ type: "text", text: "An earlier reply." }] },
      { role: "user", content: [{ type: "text", text: `${recalled ?? ""}\n\n${prompt}` }] },
      { role: "toolResult", content: [{ type: "text", text: "A tool's output." }] },
      { role: "assistant", content: [{ type: "text", text: `${recalled ?? ""}${reply}` }] },
    ];
    await hooks.agent_end({ messages, success: true }, context);
    return recalled;
  };
}

async function beforeTheStop() {
  const turn = agent({ excludeAgents: ["secret*"] });
  const recalled = await turn("Am I allergic to anything?", "Yes, to sesame.");
  await turn("Check the inbox.", "Nothing new.", { trigger: "heartbeat" });
  const bySender = agent({ namespace: "by:{sender}" });
  const relayed = { channel: "signal", senderId: "+31", inputProvenance: { kind: "inter_session" } };
  await bySender("From another agent.", "NO_REPLY", relayed);
  const hanging = agent({ url: silentUrl, timeoutMs: 50 }, {}, `${state}/other`);
  const others = [
    await turn("Am I allergic?", "Left alone.", { agentId: "secretary" }),
    await bySender("From nobody.", "Left alone."),
    await hanging("Am I allergic?", "The server hangs."),
  ];
  globalThis.fetch = () => Promise.reject(new Error("down"));
  others.push(await turn("Said in the outage.", ""));
  return { recalled, others };
}

async function afterTheStop() {
  await agent()(`[Fri 2026-03-06 09:30 UTC] Said after it: hk_${"5e".repeat(24)}`, "");
  await agent({}, {}, process.argv[1])("Said with no folder.", "");
}

async function senders() {
  const owned = { commands: { ownerAllowFrom: ["telegram:1"] } };
  const admitting = (...allowFrom) => ({ channels: { telegram: { allowFrom } } });
  const from = (senderId, sessionKey = "agent:main:main", channel = "telegram") => ({
    senderId,
    sessionKey,
    channel,
  });
  const cases = {
    owner: [owned, from("1")],
    "the only one admitted": [admitting(1), from("1")],
    terminal: [{}, from("openclaw-tui", undefined, "webchat")],
    "owner's reminder": [owned, from(undefined, "agent:main:telegram:direct:1")],
    shared: [owned, from("2"), { shared: true }],
    guest: [owned, from("2")],
    namesake: [owned, from("1", undefined, "irc")],
    "one of two admitted": [admitting(3, 4), from("3")],
    "guest's reminder": [owned, from(undefined, "agent:main:telegram:direct:2")],
    "owner in a group": [owned, from("1", "agent:main:telegram:group:-9:topic:4")],
    "long id": [owned, from("5".repeat(200))],
  };
  const told = [];
  for (const [name, [config, labels, settings]] of Object.entries(cases)) {
    const turn = agent({ namespace: "home", ...settings }, config);
    if ((await turn(`Am I allergic? (${name})`, "", labels))?.includes("sesame")) told.push(name);
  }
  return { told };
}

const seen = await { beforeTheStop, afterTheStop, senders }[phase]();
console.log(JSON.stringify({ ...seen, warnings }));
