// Calls the plugin's hooks as OpenClaw does, and prints what came of it.
import { readFileSync } from "node:fs";
import plugin from "../../plugins/openclaw/index.js";

const [url, silentUrl] = process.argv.slice(2);
const example = JSON.parse(readFileSync(new URL("../../examples/openclaw.json", import.meta.url)));
const warnings = [];

function agent(settings) {
  const hooks = {};
  plugin.register({
    pluginConfig: { ...example.plugins.entries.hitherto.config, url, timeoutMs: 60_000, ...settings },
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

const turn = agent({ excludeAgents: ["secret*"] });
const recalled = await turn("Am I allergic to anything?", "Yes, to sesame.");
await turn("Check the inbox.", "Nothing new.", { trigger: "heartbeat" });
const bySender = agent({ namespace: "by:{sender}" });
const relayed = { channel: "signal", senderId: "+31", inputProvenance: { kind: "inter_session" } };
await bySender("From another agent.", "NO_REPLY", relayed);
const others = [
  await turn("Am I allergic?", "Left alone.", { agentId: "secretary" }),
  await bySender("From nobody.", "Left alone."),
  await agent({ url: silentUrl, timeoutMs: 50 })("Am I allergic?", "The server hangs."),
];

const connected = globalThis.fetch;
globalThis.fetch = () => Promise.reject(new Error("down"));
others.push(await turn("Said in the outage.", ""));
globalThis.fetch = connected;
await turn(`[Fri 2026-03-06 09:30 UTC] Said after it: hk_${"5e".repeat(24)}`, "");

console.log(JSON.stringify({ recalled, others, warnings }));
