// Recalls from Hitherto before each turn, and stores the turn after it.
import { randomUUID } from "node:crypto";

const DEFAULTS = {
  url: "http://127.0.0.1:8642",
  namespace: "default",
  recall: true,
  capture: true,
  maxTokens: 2000,
  timeoutMs: 2000,
  excludeAgents: [],
};
const QUERY_CHARS = 16_000;
const TEXT_CHARS = 1_000_000;
const MAX_WAITING_TURNS = 200;
const MAX_OPEN_SESSIONS = 1000;
const MACHINE_TRIGGERS = ["heartbeat", "cron", "memory"];
const RECALL = /<recalled_memories>[\s\S]*?<\/recalled_memories>/g;
// OpenClaw dates each prompt: "[Fri 2026-03-06 09:30 UTC] ".
const STAMP = /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] */;

// OpenClaw may register a plugin more than once, and a turn's two hooks may reach different copies.
const prompts = new Map();

export default {
  id: "hitherto",
  name: "Hitherto",
  description: "Recalls from Hitherto before each turn, and stores the turn after it.",

  register(api) {
    const config = { ...DEFAULTS, apiKey: process.env.HITHERTO_API_KEY, ...api.pluginConfig };
    const warn = (what, error) => api.logger.warn(`Hitherto: ${what}: ${describe(error)}`);
    const store = outbox(config, warn);

    api.on("before_prompt_build", async (event, context) => {
      const namespace = namespaceOf(config, context);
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
      const namespace = namespaceOf(config, context);
      const prompt = prompts.get(sessionOf(context));
      prompts.delete(sessionOf(context));
      if (!namespace || !config.capture || MACHINE_TRIGGERS.includes(context.trigger)) return;
      await store(namespace, episodesOf(config, event, context, prompt));
    });
  },
};

// Undefined if this turn is to be left alone.
function namespaceOf(config, context) {
  const agent = context.agentId ?? "main";
  const matches = (name) =>
    name.endsWith("*") ? agent.startsWith(name.slice(0, -1)) : agent === name;
  if (config.excludeAgents.some(matches)) return undefined;
  // Or all the senders that have no id would share one memory.
  if (config.namespace.includes("{sender}") && !context.senderId) return undefined;
  const sender = `${escaped(context.channel ?? "")}.${escaped(context.senderId ?? "")}`;
  return config.namespace.replaceAll("{agent}", escaped(agent)).replaceAll("{sender}", sender);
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
function episodesOf(config, event, context, prompt) {
  const messages = event.messages ?? [];
  const start = messages.findLastIndex((message) => message?.role === "user");
  const replies = messages.slice(start + 1).filter((message) => message?.role === "assistant");
  const fromUser = (context.inputProvenance?.kind ?? "external_user") === "external_user";
  const now = new Date().toISOString();
  const turn = [
    {
      // What another agent sends must not close a fact that the user stated.
      role: fromUser ? "user" : "tool",
      speaker: fromUser ? config.speaker : undefined,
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

// A turn that cannot be stored waits for the next one. Its ids make a second try count once.
function outbox(config, warn) {
  const waiting = [];
  let sending = false;
  return async (namespace, episodes) => {
    if (episodes.length) waiting.push({ namespace, episodes });
    if (sending) return;
    if (waiting.length > MAX_WAITING_TURNS) {
      const lost = waiting.splice(0, waiting.length - MAX_WAITING_TURNS);
      warn(`${lost.length} old turns are dropped`, new Error("too many are waiting"));
    }
    sending = true;
    while (waiting.length) {
      const [turn] = waiting;
      try {
        const batch = { episodes: turn.episodes, wait: false };
        await post(config, turn.namespace, "episodes/batch", batch);
      } catch (error) {
        const mayPass = !error.status || error.status >= 500 || error.status === 429;
        warn(mayPass ? "a turn waits to be stored" : "a turn was refused", error);
        if (mayPass) break;
      }
      waiting.shift();
    }
    sending = false;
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
