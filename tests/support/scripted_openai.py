"""The scripted server behind OpenAI's API. It takes the replies of `scripted_claude`."""

from scripted_claude import KEY, Reply, ScriptedClaude

_FINISHES = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


class ScriptedOpenAI(ScriptedClaude):
    def install(self, monkeypatch):
        monkeypatch.setenv("HITHERTO_EXTRACTOR", "openai")
        monkeypatch.setenv("HITHERTO_OPENAI_URL", f"{self.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def on_the_wire(self, reply):
        if not (isinstance(reply.body, dict) and "content" in reply.body):
            return reply
        thinking, text = reply.body["content"]
        tokens, stop = reply.body["usage"], reply.body["stop_reason"]
        usage = {
            "prompt_tokens": tokens["input_tokens"] + tokens["cache_read_input_tokens"],
            "prompt_tokens_details": {"cached_tokens": tokens["cache_read_input_tokens"]},
            "completion_tokens": tokens["output_tokens"],
        }
        deltas = [{"reasoning_content": thinking["thinking"]}, {"content": text["text"][:5]}]
        last = {"delta": {"content": text["text"][5:]}, "finish_reason": _FINISHES.get(stop, stop)}
        chunks = [{"choices": [choice]} for choice in (*({"delta": d} for d in deltas), last)]
        return Reply.streaming(*chunks, {"choices": [], "usage": usage})
