"""The benchmark harness, on small files written here to each published format. No peer runs."""

import json
import os
import sys

import pytest
from paths import ROOT
from scripted_claude import answer, failure, refusal
from scripted_openai import ScriptedOpenAI

sys.path.append(str(ROOT / "bench"))

import conversations
from harness import checks, cli, installs, page, peers, prompts, scoring
from harness.interface import Failure, Prompt
from harness.manifests import mean_and_margin

PET, HOME = "My dog is called Bruno.", "I live in Leiden."
STAMP = "1:56 pm on 8 May, 2023"
LOCOMO = [
    {
        "sample_id": "one",
        "conversation": {
            "speaker_a": "Ada",
            "session_10_date_time": STAMP,
            "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Hello!"}],
            "session_2_date_time": STAMP,
            "session_2": [
                {"speaker": "Ada", "dia_id": "D2:1", "text": PET, "blip_caption": "a pug"},
                {"speaker": "Ada", "dia_id": "D2:2", "text": HOME},
            ],
        },
        "qa": [
            {"question": "Dog?", "answer": "Bruno", "evidence": ["D2:01; D10:1"], "category": 1},
            {"question": "Live where?", "answer": "Leiden", "evidence": ["D2:2"], "category": 4},
            {"question": "Which year?", "answer": 2023, "evidence": ["D9:9"], "category": 2},
            {"question": "A trick?", "evidence": ["D2:1"], "category": 5},
        ],
    }
]
LONGMEMEVAL = {
    "question_id": "q",
    "question_type": "multi-session",
    "question": "Dog?",
    "answer": "Bruno",
    "question_date": "2023/06/01 (Thu) 00:58",
    "haystack_dates": ["2023/05/27 (Sat) 10:20", "2023/05/25 (Thu) 20:21"],
    "haystack_session_ids": ["answer_1", "other"],
    "haystack_sessions": [
        [{"role": "user", "content": PET, "has_answer": True}],
        [{"role": "user", "content": HOME}, {"role": "assistant", "content": ""}],
    ],
}
CONVOMEM_CHATS = [
    {"messages": [{"speaker": "Assistant", "text": "Hello!"}]},
    {"messages": [{"speaker": "User", "text": f"Hi.  {PET}"}]},
]
CONVOMEM_ITEM = {
    "question": "Dog?",
    "answer": "Bruno",
    "category": "Pets",
    "message_evidences": [{"speaker": "User", "text": PET}],
    "conversations": CONVOMEM_CHATS[1:],
}


def written(path, data, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), encoding=encoding)
    return path


def evidence(conversation):
    texts = {turn["id"]: turn["text"] for turn in conversation.turns}
    return [sorted(texts[id] for id in probe.evidence) for probe in conversation.probes]


@pytest.fixture
def locomo(tmp_path):
    return written(tmp_path / "locomo.json", LOCOMO)


@pytest.fixture
def harness(tmp_path, monkeypatch):
    """Runs a command, and returns the folder of its results."""
    monkeypatch.setenv("HITHERTO_EMBEDDINGS", "none")
    monkeypatch.setattr("harness.ours.versions", lambda *_: {})

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["harness", *map(str, arguments), f"--work={tmp_path}"])
        cli.main()
        return tmp_path / "runs"

    return run


class TestReaders:
    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_locomo(self, tmp_path, encoding):
        path = written(tmp_path / "locomo.json", LOCOMO, encoding)

        (read,) = conversations.read("LoCoMo", path)

        assert [turn["id"] for turn in read.turns] == ["D2:1", "D2:2", "D10:1"]
        assert evidence(read) == [["Hello!", f"{PET} [Image: a pug]"], [HOME], []]
        assert [probe.answer for probe in read.probes] == ["Bruno", "Leiden", "2023"]
        assert len(conversations.read_locomo(path)[0].probes) == 2

    def test_beam(self, tmp_path):
        said = {"id": 0, "role": "user", "content": f"{PET} ->-> 1,1", "time_anchor": "May-08-2023"}
        questions = {
            "update": [{"question": "Dog?", "answer": "Bruno", "source_chat_ids": {"old": [0]}}],
            "abstention": [{"question": "Cat?", "ideal_response": "Unknown"}],
        }
        written(tmp_path / "1/chat.json", [{"batch_number": 1, "turns": [[said]]}])
        written(tmp_path / "1/probing_questions/probing_questions.json", questions)

        (read,) = conversations.read("BEAM", tmp_path)

        assert evidence(read) == [[PET], []]
        assert read.turns[0]["at"].startswith("2023-05-08")
        assert read.probes[1].answer == "Unknown"

    def test_longmemeval(self, tmp_path):
        items = [LONGMEMEVAL, LONGMEMEVAL | {"question_id": "q_abs"}]

        read, unanswerable = conversations.read("LongMemEval", written(tmp_path / "l.json", items))

        assert [turn["text"] for turn in read.turns] == [HOME, PET]
        assert "answer" not in json.dumps(read.turns)
        assert (evidence(read), evidence(unanswerable)) == ([[PET]], [[]])
        assert read.probes[0].asked_at == "2023-06-01T00:58:00+00:00"

    def test_convomem(self, tmp_path):
        mixed = [{"evidenceItems": [CONVOMEM_ITEM], "conversations": CONVOMEM_CHATS}]
        written(tmp_path / "changing_evidence/2_evidence/batched.json", mixed)
        written(tmp_path / "items.json", {"evidence_items": [CONVOMEM_ITEM]})

        read = conversations.read("ConvoMem", tmp_path)

        assert [(len(c.turns), c.probes[0].category) for c in read] == [
            (2, "changing"),
            (1, "Pets"),
        ]
        assert [evidence(c) for c in read] == [[[f"Hi.  {PET}"]]] * 2

    @pytest.mark.parametrize(
        ("data", "cause"),
        [([LONGMEMEVAL], "no field 'qa'"), ([], "holds no conversation"), (7, "not in LoCoMo's")],
    )
    def test_another_format_is_refused(self, harness, tmp_path, data, cause):
        with pytest.raises(SystemExit, match=f"other.json .*{cause}"):
            harness("recall", "locomo", written(tmp_path / "other.json", data))


def test_recall_is_scored_recorded_and_tabled(harness, locomo, tmp_path, capsys):
    out = harness("recall", "locomo", locomo, "--systems", "hitherto", "bm25")

    rows = [json.loads(row) for row in (out / "recall-locomo-bm25.jsonl").read_text().splitlines()]
    assert [(row["found"], row["recall@5"]) for row in rows] == [(["D2:1"], 0.5), (["D2:2"], 1)]
    runs = page.read(out, "recall")["LoCoMo"]
    assert runs["hitherto"]["scores"]["single-hop"]["recall@10"] == [1, None]
    assert runs["hitherto"]["sessions_without_memories"] == ["one/session_10"]
    assert "Hitherto made no memories of 1 sessions" in capsys.readouterr().err
    assert runs["bm25"]["questions_without_evidence"] == 1
    assert [*runs["bm25"]["data"]] == ["locomo.json"]
    assert str(tmp_path) not in json.dumps(runs)
    assert "| BM25 | 75.0% ± 49.0 |" in page.filled("<!-- recall -->\nold<!-- end -->", out)


class TestPrompts:
    @pytest.fixture(autouse=True)
    def words_for_tokens(self, monkeypatch):
        monkeypatch.setattr(prompts, "size", lambda text: len(text.split()))

    def test_a_baseline_fills_the_budget_with_its_best_turns(self, harness, tmp_path, monkeypatch):
        monkeypatch.setitem(prompts.BUDGETS, "lives", 20)
        told = {"at": "2024-01-01T09:00:00+00:00", "session": "s", "role": "user", "speaker": "Ada"}
        messages = [told | {"text": text} for text in (HOME, PET, "My dog is a pug. " * 9)]
        labels = [
            {"kind": "stays", "query": "What is my dog called?", "now": ["bruno"]},
            {"kind": "changed", "query": "What breed is my dog?", "now": ["pug"]},
            {"kind": "ended", "query": "Do I live in Leiden?", "old": ["Leiden"], "evidence": []},
            {"kind": "not_theirs", "query": "Any cats?", "never": ["tabby"]},
        ]
        echo = told | {"role": "assistant", "text": "Your dog is called Bruno."}
        life = {"id": "ada", "messages": [*messages, echo], "checks": labels}

        out = harness("prompts", "lives", written(tmp_path / "a.jsonl", life), "--systems=cosine")

        first = json.loads((out / "prompts-a-cosine.jsonl").read_text().splitlines()[0])
        assert first["prompt"].startswith(f"2024-01-01 Ada: {PET}\n")
        assert "assistant" not in first["prompt"]
        assert "| a | `prompt`, of 3 | 33.3% |" in page.prompt_table(page.read(out, "prompts"))

    @pytest.fixture
    def persona(self):
        def session(number, text):
            said = {"speaker": "user_agent", "message": text, "share_memory": True}
            return {"session_id": number, "date": f"2024-01-0{number}", "conversation": [said]}

        asked = {"question": "What is my dog called?", "question_date": "2024-01-03"}
        remembering = {
            "memory_evidence": {"pets": [{"session_id": 3}], "session_history": [9]},
            "forgetting_evidence": {"forgotten_items": [{"value": "Rex", "session_id": 2}]},
        }
        return {
            "sessions": [session(1, "I got Rex."), session(2, "Rex ran off."), session(3, PET)],
            "questions": {
                "remembering": [asked | remembering],
                "reasoning": [asked | {"memory_evidence": {"total_amount": 1200.499999}}],
            },
        }

    @pytest.mark.parametrize(
        ("prompt", "passed"),
        [
            (Prompt("", set()), ["fresh"]),
            (Prompt("I got REX. $1,200.50", {"t0"}), ["totals"]),
            (Prompt("Rex ran off. Bruno", {"t1", "t2"}), ["evidence", "fresh"]),
        ],
    )
    def test_memora_has_three_measures(self, tmp_path, persona, prompt, passed):
        (case,) = checks.read("memora", written(tmp_path / "m.json", persona))

        wanted = [check for question in case.questions for check in question.checks]
        assert [check.measure for check in wanted if check.passes(prompt)] == passed

    def test_weeks_and_months_are_scored_apart(self, harness, tmp_path, persona):
        weeks = [written(tmp_path / name, persona) for name in ("a.json", "b.json")]
        persona["sessions"][2]["date"] = "2024-01-20"  # After the question.
        month = written(tmp_path / "c.json", persona)

        out = harness("prompts", "memora", month, *weeks, "--systems", "hitherto", "bm25", "cosine")

        assert {
            on: [run["scores"]["evidence"] for run in runs.values()]
            for on, runs in page.read(out, "prompts").items()
        } == {"Memora-weeks": [[2, 2]] * 3, "Memora-months": [[0, 1]] * 3}

    def test_another_format_is_refused(self, harness, locomo):
        with pytest.raises(SystemExit, match=r"locomo\.json is not in the format of memora"):
            harness("prompts", "memora", locomo)


def test_the_interval_is_that_of_a_mean():
    assert mean_and_margin([0, 1] * 50) == [0.5, 0.0985]


def test_scenarios_tell_a_changed_fact_from_a_kept_turn(harness, tmp_path):
    moves = [("2024-01-01T09:00:00+00:00", HOME), ("2024-06-01T09:00:00+00:00", "I moved to Oslo")]
    asked = {"namespace": "a", "query": "Where does Ada live?"}
    case = {
        "id": "moves",
        "kind": "supersession",
        "steps": [{"namespace": "a", "speaker": "Ada", "at": at, "text": t} for at, t in moves],
        "checks": [
            asked | {"include": ["Oslo"], "exclude": ["Leiden"], "fact_count": 1},
            asked | {"as_of": moves[0][0], "include": ["Leiden"], "exclude": ["Oslo"]},
        ],
    }

    out = harness("scenarios", written(tmp_path / "s.jsonl", case), "--systems", "hitherto", "bm25")

    ours, plain = (
        json.loads((out / f"scenarios-s-{name}.jsonl").read_text()) for name in ("hitherto", "bm25")
    )
    assert ours["faults"] == []
    assert plain["faults"] == ["wanted 1 facts, found 2", "still 'Leiden'"]


def test_the_page_shows_the_published_results():
    text = page.PAGE.read_text(encoding="utf-8")

    assert page.filled(text, page.RESULTS) == text


class TestAnswers:
    @pytest.fixture
    def run(self, claude, harness, locomo):
        def reply(request):
            data = request.data
            if "memories" in data:
                return answer({"answer": " ".join(data["memories"])})
            return answer({"reason": "", "correct": data["reference"] in data["answer"]})

        def run(*options, systems=("bm25",)):
            out = harness("answers", "locomo", locomo, *options, "--systems", *systems)
            return json.loads((out / "answers-locomo-bm25.json").read_text())

        claude.otherwise = reply
        return run

    def test_all_systems_get_one_prompt_and_another_model_judges(self, run, claude):
        manifest = run("--answer-model", "a", "--judge-model", "j", systems=("bm25", "hitherto"))

        assert manifest["scores"]["all"]["accuracy"][0] == pytest.approx(2 / 3, abs=0.001)
        assert {(r.body["model"], r.system) for r in claude.requests} == {
            ("a", manifest["prompts"]["answer"]),
            ("j", manifest["prompts"]["judge"]),
        }
        assert len(claude.requests) == 12
        assert not any("reference" in r.data for r in claude.requests if r.body["model"] == "a")

    def test_any_compatible_server_can_answer_and_judge(self, run, claude, monkeypatch):
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        with ScriptedOpenAI() as other:
            other.install(monkeypatch)
            other.otherwise = claude.otherwise
            run("--answer-model", "a", "--judge-model", "j")

        assert ({r.body["model"] for r in other.requests}, claude.requests) == ({"a", "j"}, [])

    def test_a_stopped_run_pays_for_nothing_twice(self, run, claude, tmp_path):
        claude.queue(*[claude.otherwise] * 3, failure(529))
        with pytest.raises(SystemExit, match=r"overloaded.*carries on"):
            run()
        with (tmp_path / "runs/answers-locomo-bm25.steps.jsonl").open("a") as steps:
            steps.write('["judge 0/1", {"cut sh')

        assert run()["scores"]["all"]["n"] == 3
        assert len(claude.requests) == 6 + 1
        with pytest.raises(SystemExit, match="differs in its `setup`"):
            run("--top-k", 3)

    def test_a_refusal_is_counted_and_wrong(self, run, claude):
        claude.queue(refusal())

        scores = run()["scores"]["multi-hop"]

        assert (scores["accuracy"][0], scores["failed_calls"]) == (0, 1)

    def test_it_needs_two_models_and_a_key(self, run, monkeypatch):
        with pytest.raises(SystemExit, match="another model"):
            run("--answer-model", "a", "--judge-model", "a")
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        with pytest.raises(SystemExit, match="ANTHROPIC_API_KEY"):
            run()


class TestWorkers:
    NOISY = """
from wire import answer_calls

class Peer:
    def __init__(self, *_):
        print("Starting up")
        self.held = []

    def add(self, namespace, session, at, messages):
        made = [(m["content"], m["content"]) for m in messages if "Hello" not in m["content"]]
        self.held += made
        return made

    def search(self, **_):
        return self.held

answer_calls(Peer)
"""

    def test_memories_lead_back_to_turns_and_a_crash_names_its_cause(self, tmp_path, locomo):
        env = os.environ | {"PYTHONPATH": str(installs.ROOT / "bench/harness/workers")}
        command = [sys.executable, "-S", "-c", self.NOISY, "work", ".", ""]
        peer = peers.Peer("openclaw", tmp_path, peers.Worker(command, env, tmp_path / "log"))
        try:
            rows, summary = scoring.recall(peer, conversations.read_locomo(locomo))
            with pytest.raises(Failure, match="no attribute 'count'"):
                peer.count("c0", None)
        finally:
            peer.close()

        assert rows[0]["found"] == ["D2:1", "D2:2"]
        assert summary["sessions_without_memories"] == ["one/session_10"]

    def test_they_get_no_key_and_no_telemetry(self, tmp_path, monkeypatch):
        for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "MEM0_TELEMETRY"):
            monkeypatch.setenv(name, "True")

        env = installs.environment(tmp_path)

        assert not {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"} & env.keys()
        assert env["MEM0_TELEMETRY"] == "False"

    def test_a_missing_peer_is_named(self, harness, locomo):
        with pytest.raises(SystemExit, match="mem0 is not installed"):
            harness("recall", "locomo", locomo, "--systems", "mem0")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="holds processes to one core")
def test_a_small_speed_run_finds_what_it_asks_for(harness, monkeypatch):
    monkeypatch.delenv("HITHERTO_EMBEDDINGS")
    options = ("--systems", "hitherto", "--sizes", 200)
    harness("stores", *options)

    figures = page.read_speed(harness("speed", *options, "--seconds", 1))["figures"]["hitherto"]

    for measure in ("warm", "as_of", "known_at", "after_write", "cold"):
        assert figures[f"{measure} 200"]["found"] > 0.9, measure
