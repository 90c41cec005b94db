// Recalls from Hitherto before each turn, and stores the turn after it.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";

const DEFAULTS = {
  url: "http://127.0.0.1:8642",
  namespace: "default",
  shared: false,
  recall: true,
  capture: true,
  maxTokens: 2000,
  timeoutMs: 2000,
  excludeAgents: [],
};
const QUERY_CHARS = 16_000;
const TEXT_CHARS = 1_000_000;
const NAMESPACE_CHARS = 128;
const MAX_OPEN_SESSIONS = 1000;
const MACHINE_TRIGGERS = ["heartbeat", "cron", "memory"];
// "agent:main:slack:channel:c1:thread:7" is a room's session, "agent:main:direct:31" a person's.
const SESSION = /^agent:[^:]+:(?:([^:]+):)?(?:[^:]+:)?(group|channel|direct|dm):(.+?)(?::(?:thread|topic):.*)?$/;
const RECALL = /<recalled_memories>[\s\S]*?<\/recalled_memories>/g;
// OpenClaw dates each prompt: "[Fri 2026-03-06 09:30 UTC] ".
const STAMP = /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] */;

// OpenClaw may register a plugin more than once, and a turn's two hooks may reach different copies.
const prompts = new Map();
let turnsKept = 0;

export default {
  id: "hitherto",
  name: "Hitherto",
  description: "Recalls from Hitherto before each turn, and stores the turn after it.",

  register(api) {
    const config = { ...DEFAULTS, apiKey: process.env.HITHERTO_API_KEY, ...api.pluginConfig };
    const warn = (what, error) => api.logger.warn(`Hitherto: ${what}: ${describe(error)}`);
    let store;

    api.on("before_prompt_build", async (event, context) => {
      const { namespace } = placeOf(config, api.config, context);
      if (!namespace) return;
      const words = ownWords(event.currentUserMessage ?? event.prompt ?? "");
      notePrompt(context, words);
      if (!config.recall || !words) return;
      try {
        const request = { query: bothEnds(words), max_tokens: config.maxTokens };
        const { text } = await post(config, namespace, "context", request);
        if (text) return { prependContext: text };
      } catch (error) {
        warn("this turn goes without memory", error);
      }
    });

    api.on("agent_end", async (event, context) => {
      const { namespace, speaker } = placeOf(config, api.config, context);
      const prompt = prompts.get(sessionOf(context));
      prompts.delete(sessionOf(context));
      if (!namespace || !config.capture || MACHINE_TRIGGERS.includes(context.trigger)) return;
      // `api.runtime` is not there in every registration.
      store ??= outbox(config, api.runtime.state.resolveStateDir(process.env), warn);
      await store(namespace, episodesOf(speaker, event, context, prompt));
    });
  },
};

// The turn's namespace, and who "I" is in it. Neither, if the turn is to be left alone.
function placeOf(config, openclaw, context) {
  const agent = context.agentId ?? "main";
  const matches = (name) =>
    name.endsWith("*") ? agent.startsWith(name.slice(0, -1)) : agent === name;
  if (config.excludeAgents.some(matches)) return {};
  const bySender = config.namespace.includes("{sender}");
  // Or all the senders that have no id would share one memory.
  if (bySender && !context.senderId) return {};
  const sender = `${escaped(context.channel ?? "")}.${escaped(context.senderId ?? "")}`;
  const namespace = config.namespace
    .replaceAll("{agent}", escaped(agent))
    .replaceAll("{sender}", sender);
  const own = { namespace, speaker: config.speaker };
  if (bySender || config.shared) return own;

  const [, channel = context.channel, kind, peer] = SESSION.exec(context.sessionKey) ?? [];
  // OpenClaw's own interfaces need the gateway's credentials, and send a program's name.
  const senderId = context.channel === "webchat" ? undefined : context.senderId;
  // A turn that nobody sent, such as a reminder, is read by whoever has the session.
  const person = senderId ?? peer;
  const isOwner = !person || isOwnerId(openclaw, channel, person);
  const speaker = isOwner ? config.speaker : senderId;
  if (kind === "group" || kind === "channel") {
    return { namespace: beneath(namespace, `${escaped(channel)}.group.${escaped(peer)}`), speaker };
  }
  if (isOwner) return own;
  return senderId ? { namespace: beneath(namespace, sender), speaker } : {};
}

// Where OpenClaw names no owner, it is the one sender whom the channel admits.
function isOwnerId(openclaw, channel, id) {
  const owners = openclaw?.commands?.ownerAllowFrom ?? [];
  const admitted = openclaw?.channels?.[channel]?.allowFrom ?? [];
  const names = [`${id}`, `${channel}:${id}`].map((name) => name.toLowerCase());
  const known = owners.length || admitted.length !== 1 ? owners : admitted;
  return known.some((name) => names.includes(String(name).trim().toLowerCase()));
}

function beneath(namespace, name) {
  const fits = namespace.length + name.length < NAMESPACE_CHARS;
  return `${namespace}:${fits ? name : createHash("sha256").update(name).digest("hex").slice(0, 24)}`;
}

// Into the characters that a namespace may have, and never two ids into one.
function escaped(id) {
  return String(id).replace(/[^A-Za-z0-9-]/gu, (mark) => `_${mark.codePointAt(0).toString(16)}_`);
}

function sessionOf(context) {
  return context.sessionKey ?? context.sessionId;
}

function notePrompt(context, words) {
  prompts.set(sessionOf(context), { words, at: new Date().toISOString() });
  if (prompts.size > MAX_OPEN_SESSIONS) prompts.delete(prompts.keys().next().value);
}

// `messages` is the whole session: this turn is its last user message and what follows.
function episodesOf(speaker, event, context, prompt) {
  const messages = event.messages ?? [];
  const start = messages.findLastIndex((message) => message?.role === "user");
  const replies = messages.slice(start + 1).filter((message) => message?.role === "assistant");
  const fromUser = (context.inputProvenance?.kind ?? "external_user") === "external_user";
  const now = new Date().toISOString();
  const turn = [
    {
      // What another agent sends must not close a fact that the user stated.
      role: fromUser ? "user" : "tool",
      speaker: fromUser ? speaker : undefined,
      text: prompt?.words ?? textOf(messages[start]),
      at: prompt?.at ?? now,
    },
    {
      role: "assistant",
      text: event.success === false ? "" : replies.map(textOf).filter(Boolean).join("\n\n"),
      at: now,
    },
  ];
  const labels = { session: sessionOf(context)?.slice(0, 256), agent: context.agentId };
  return turn
    .filter(({ text }) => text && text !== "NO_REPLY")
    .map((said) => ({
      ...said,
      ...labels,
      id: randomUUID(),
      text: said.text.slice(0, TEXT_CHARS).toWellFormed(),
    }));
}

function textOf(message) {
  const content = message?.content ?? [];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const texts = blocks.filter((block) => block?.type === "text").map((block) => block.text);
  return ownWords(texts.join("\n"));
}

function ownWords(text) {
  return text.replace(RECALL, "").trim().replace(STAMP, "");
}

function bothEnds(text) {
  const half = QUERY_CHARS / 2;
  const kept = text.length > QUERY_CHARS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
  return kept.toWellFormed();
}

// Each turn is a file until the server has it. Its ids make a second try count once.
function outbox(config, stateFolder, warn) {
  const folder = join(stateFolder, "hitherto", "waiting");
  let sending = false;

  // False if the turn must wait.
  async function send({ namespace, episodes }) {
    try {
      await post(config, namespace, "episodes/batch", { episodes, wait: false });
      return true;
    } catch (error) {
      const mayPass = !error.status || error.status >= 500 || [401, 429].includes(error.status);
      warn(mayPass ? "a turn is not stored yet" : "a turn was refused", error);
      return !mayPass;
    }
  }

  function keep(turn) {
    const order = `${Date.now()}-${String(turnsKept++).padStart(9, "0")}`;
    const path = join(folder, `${order}-${process.pid}`);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(path, JSON.stringify(turn), { mode: 0o600, flush: true });
    fs.renameSync(path, `${path}.json`);
  }

  async function drain() {
    const oldest = () => fs.readdirSync(folder).sort().find((name) => name.endsWith(".json"));
    for (let name; (name = oldest()); ) {
      if (!(await send(JSON.parse(fs.readFileSync(join(folder, name)))))) return;
      fs.rmSync(join(folder, name), { force: true });
    }
  }

  return async (namespace, episodes) => {
    if (!episodes.length) return;
    try {
      keep({ namespace, episodes });
      if (sending) return;
      sending = true;
      await drain().finally(() => (sending = false));
    } catch (error) {
      warn(`turns cannot wait in ${folder}`, error);
      await send({ namespace, episodes });
    }
  };
}

async function post(config, namespace, route, body) {
  const base = config.url.replace(/\/+$/, "");
  const answer = await fetch(`${base}/v1/namespaces/${encodeURIComponent(namespace)}/${route}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "Hitherto-Redact": "secrets",
      ...(config.apiKey && { Authorization: `Bearer ${config.apiKey}` }),
    },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(config.timeoutMs),
  });
  if (answer.ok) return answer.json();
  const problem = await answer.json().catch(() => ({}));
  const error = new Error(`${answer.status} ${problem.detail ?? answer.statusText}`);
  throw Object.assign(error, { status: answer.status });
}

function describe(error) {
  return error.cause?.code ? `${error.message} (${error.cause.code})` : error.message;
}
