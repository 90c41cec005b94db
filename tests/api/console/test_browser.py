"""The console, in Chromium. Every test also fails on a script error, a breach of the content
security policy, or a request to another origin."""

import csv
import re
import socket
import threading
from urllib.parse import quote

import pytest
import uvicorn
from browser import chromium
from crm import CRM, customer
from doubting import Script
from playwright.sync_api import expect
from scripted_claude import claim, claims, refusal

from hitherto.api.server import create_app

PATIENCE_MS = 60_000
REPORT_BREACHES = """addEventListener("securitypolicyviolation",
    (event) => console.error("Policy breached:", event.violatedDirective, event.sourceFile))"""
MARKUP = '<img src=x onerror="window.ran=1"><b id=injected>bold</b>'

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def server():
    """Each test gives it a `Memory` of its own."""
    app = create_app(None)
    running = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield app, f"http://127.0.0.1:{listener.getsockname()[1]}"
        running.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(server, browser, memory):
    app, url = server
    app.state.memory = memory
    faults = []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context(base_url=url, locale="en-GB", timezone_id="UTC") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_BREACHES)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        yield page
    assert faults == []


def told(subject, attribute, value, **more):
    stated = {"subject": subject, "attribute": attribute, "value": value}
    return {"text": f"{subject}: {value}.", "claims": [stated], **more}


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def bar(page, value, status=""):
    return page.locator(f".bar{status and '.' + status}", has_text=value)


def test_a_newcomer_sees_a_supersession_and_undoes_a_dream(page, memory):
    page.goto("/")
    button(page, "Load the example story").click()
    expect(bar(page, "Leeds", "superseded")).to_be_visible()
    expect(page.locator(".slot", has_text="Leeds").locator(".supersession")).to_have_count(1)

    bar(page, "York", "current").click()
    why = page.locator(".drawer")
    expect(why.locator("mark")).to_contain_text("moved to York in April")
    expect(why.locator(".section", has_text="It replaced")).to_contain_text("lives in Leeds")
    expect(why.locator(".event b")).to_have_text(["episode recorded", "claims extracted"])

    link(page, "Go back to March").click()
    expect(bar(page, "York", "scheduled")).to_be_visible()
    page.reload()
    expect(bar(page, "Leeds", "current")).to_be_visible()

    example = memory.in_namespace("example")
    assert [each.alias for each in example.aliases().aliases] == ["Dr Sam Okafor"]
    link(page, "Undo the dream").click()
    page.get_by_label("Select: Dr Sam Okafor").check()
    button(page, "Revert 1…").click()
    button(page, "Revert 1 edit").click()
    expect(page.locator(".edit", has_text="Okafor").locator(".badge")).to_have_text("reverted")
    assert example.aliases().aliases == []
    assert memory.stats().episodes == 0


def test_the_drill_takes_three_clicks(page, memory):
    memory.ingest_batch(
        {"text": "An order.", "claims": [stated | {"mode": "add"}]}
        for n in range(320)
        for stated in told(f"Guest {n}", "likes", f"dish {n}")["claims"]
    )
    ids = [fact.id for fact in memory.facts(limit=320).facts]
    merges = [{"kind": "merge_facts", "facts": ids[n : n + 2]} for n in range(0, 320, 2)]
    memory.edit(merges[148:])
    memory.edit(merges[:148], author="job")
    memory.ingest(**told("Newcomer", "home", "Oslo"))
    harmed = memory.digest()

    page.goto("/")
    link(page, "Dreams").click()
    expect(page.locator(".edit")).to_have_count(148)
    button(page, "Revert this run…").click()
    expect(page.locator("dialog")).to_contain_text("148 edits will be undone")
    expect(page.locator("dialog")).to_contain_text("148 facts will come back")
    assert memory.digest() == harmed
    button(page, "Revert 148 edits").click()

    expect(page.locator(".edit .badge.reverted")).to_have_count(148)
    assert memory.stats().current_facts == 12 + 2 * 148 + 1
    assert [run.statuses for run in memory.dreams().dreams] == [{"reverted": 148}, {"applied": 12}]


def test_a_read_only_key_is_asked_for_and_offered_no_changes(page, memory):
    fact = memory.ingest(**told("Ada", "home", "Oslo")).facts[0]
    memory.edit([{"kind": "rewrite", "facts": [fact.id], "text": "Ada lives in Oslo."}])
    secret = memory.create_key("reader", role="read", namespaces=["default"]).secret
    urls = []
    page.on("request", lambda sent: urls.append(sent.url))

    page.goto("/")
    page.get_by_label("API key").fill("hk_wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("API key").fill(secret)
    page.keyboard.press("Enter")

    bar(page, "Oslo").click()
    expect(page.locator(".drawer blockquote")).to_have_text("Ada: Oslo.")
    expect(page.locator(".drawer button")).to_have_count(0)
    expect(link(page, "Add")).to_have_count(0)
    link(page, "Dreams").click()
    expect(page.locator(".edit")).to_have_count(1)
    expect(page.locator("main :is(button, [type=checkbox])")).to_have_count(0)
    assert not any(secret in url for url in [*urls, page.url])

    memory.revoke_key("reader")
    page.keyboard.press("1")
    expect(page.get_by_label("API key")).to_be_visible()


def test_stored_markup_and_formulas_stay_text(page, memory):
    name = f"Ada/{MARKUP}"
    stated = {"subject": name, "attribute": MARKUP, "value": "=1+1", "entities": [MARKUP]}
    (fact,) = memory.ingest(MARKUP, speaker=MARKUP, claims=[stated]).facts
    memory.edit([{"kind": "rewrite", "facts": [fact.id], "text": MARKUP, "reason": MARKUP}])
    memory.set_schema(CRM)
    memory.write_records([customer(MARKUP)])

    for view, places in {
        f"timeline?fact={fact.id}": [".slot .name", ".item", ".drawer blockquote", ".event"],
        "dreams": [".diff .after", ".edit .meta"],
        f"entities?entity={quote(name)}": ["h1", ".item", ".entity .foot a"],
        "records": ["td"],
        "log": [".log"],
    }.items():
        page.goto(f"/#/{view}")
        for place in places:
            expect(page.locator(place, has_text=MARKUP).first).to_be_visible()
        if view.startswith("entities"):
            expect(page.locator(".graph canvas").first).to_be_visible()
        assert page.evaluate("[window.ran, document.getElementById('injected')]") == [None, None]

    link(page, "Query").click()
    page.get_by_label("SQL query").fill("SELECT subject, value, -1, 9007199254740993 n FROM facts")
    button(page, "Run").click()
    expect(page.locator("td").first).to_have_text(name)
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [
        ["subject", "value", "'-1", "n"],
        [name, "'=1+1", "-1", "9007199254740993"],
    ]


@pytest.mark.slow
def test_known_at_governs_the_views_and_withholds_changes(page, memory):
    memory.set_schema(CRM)
    memory.write_records([customer("Birch", seats=3)], at="2025-01-01")
    before = memory.ingest(**told("Ada", "home", "Oslo", at="2025-01-01")).position
    memory.ingest(**told("Ada", "home", "Bergen", at="2025-06-01"))
    memory.write_records([customer("Birch", seats=77)], at="2025-06-01")

    page.goto("/")
    expect(bar(page, "Bergen")).to_be_visible()
    page.get_by_label("Known at, by commit").fill(str(before))
    bar(page, "Oslo", "current").click()
    expect(page).to_have_url(re.compile(f"known_at={before}"))
    expect(page.locator(".drawer")).to_contain_text("This is the past")
    page.keyboard.press("Escape")
    page.keyboard.press("4")
    expect(link(page.locator("table"), "3")).to_be_visible()
    button(page, "Back to latest").click()
    link(page, "77").click()
    expect(page.locator(".drawer .section").first.locator("b")).to_have_text(["77", "3"])
    page.get_by_label("True at", exact=True).fill("2025-03-01")
    expect(link(page.locator("table"), "3")).to_be_visible()


@pytest.mark.slow
def test_a_doubt_is_shown_with_its_words_and_settled(page, memory, monkeypatch):
    facts = memory.ingest(**told("Ada", "home", "Oslo", at="2025-01-01")).facts
    Script().install(monkeypatch).tell(memory, "Packing boxes.", "2025-03-01", doubts=facts)

    page.goto("/")
    bar(page, "Oslo", "doubted").click()
    why = page.locator(".drawer")
    expect(why.locator(".section", has_text="May have been replaced")).to_contain_text("Packing")
    button(page, "No longer true").click()
    expect(bar(page, "Oslo", "ended")).to_be_visible()
    button(page, "Undo").click()
    expect(why.locator(".badge.doubted")).to_be_visible()
    button(page, "Still true").click()
    expect(why.locator(".badge.doubted")).to_have_count(0)


def doubt_homes(memory, monkeypatch, count):
    """One turn doubts the homes of so many guests, and they are listed in that order."""
    memory.ingest_batch(
        told(f"Guest {n}", "home", "Oslo", at=f"{1700 + n}-01-01") for n in range(count)
    )
    facts = memory.facts(limit=count).facts
    said = f"We all moved. {MARKUP}"
    Script().install(monkeypatch).tell(memory, said, "2025-03-01", doubts=facts, speaker="Bo")
    return facts


@pytest.mark.slow
def test_hundreds_of_doubts_are_paged_counted_and_settled_by_keyboard(page, memory, monkeypatch):
    facts = doubt_homes(memory, monkeypatch, 230)
    memory.edit([{"kind": "merge_entities", "confidence": 0.5, "name": "Bo", "into": "Bo Lee"}])
    items, badge = page.locator(".doubt"), page.locator(".aside .badge").first

    page.goto("/#/dreams?run=review&as_of=2020-01-01")
    expect(badge).to_have_text("231")
    expect(items).to_have_count(20)
    expect(items.first).to_contain_text(facts[0].text)
    expect(items.first.locator("blockquote")).to_have_text(f"We all moved. {MARKUP}")
    expect(items.first.locator("figcaption")).to_have_text("Bo, 1 Mar 2025")

    link(items.first, facts[0].text).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(button(items.filter(has_text=facts[1].text), "Still true")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(button(items.filter(has_text=facts[2].text), "No longer true")).to_be_focused()
    expect(badge).to_have_text("229")
    assert [memory.why(each.id).fact.status for each in facts[:2]] == ["current", "ended"]

    button(page, "Undo").click()
    expect(items.first).to_contain_text(facts[1].text)
    expect(badge).to_have_text("230")
    button(items.last, "Still true").click()
    expect(button(items.filter(has_text=facts[21].text), "Still true")).to_be_focused()
    button(page, "Show more").click()
    expect(items).to_have_count(40)


@pytest.mark.slow
def test_only_a_writer_settles_doubts(page, memory, monkeypatch):
    doubt_homes(memory, monkeypatch, 1)

    def sign_in(role):
        secret = memory.create_key(role, role=role, namespaces=["default"]).secret
        page.goto("/#/dreams?run=review")
        page.get_by_label("API key").fill(secret)
        page.keyboard.press("Enter")
        expect(page.locator(".doubt blockquote")).to_be_visible()

    sign_in("read")
    expect(page.locator("main button")).to_have_count(0)
    button(page, "Sign out").click()
    sign_in("write")
    button(page, "No longer true").click()
    expect(page.locator(".toast")).to_contain_text("No longer true: Guest 0")
    expect(button(page, "Undo")).to_have_count(0)
    expect(page.locator(".doubt")).to_have_count(0)
    expect(page.locator("main")).to_be_focused()


def test_a_fact_is_found_pinned_forgotten_and_retracted(page, memory):
    memory.ingest("I live in Oslo.", speaker="Ada", at="2025-01-01")
    memory.ingest("Hello 🎉🎉. I moved to Bergen.", speaker="Ada", at="2025-06-01")

    page.goto("/")
    page.get_by_label("Search memory").fill("Bergen")
    expect(page.locator(".bar.hit")).to_have_text("Bergen")
    bar(page, "Bergen").click()
    expect(page.locator("mark")).to_have_text(re.compile(r"^I moved to Bergen\.?$"))
    button(page, "Pin").click()
    expect(page.locator(".drawer .badge.pinned")).to_be_visible()
    button(page, "Forget…").click()
    button(page, "Forget").click()
    expect(bar(page, "Bergen")).to_have_count(0)
    button(page, "Undo").click()
    bar(page, "Bergen").click()
    button(page, "Retract…").click()
    button(page, "Retract").click()
    expect(page.locator(".toast")).to_contain_text("1 reopened")
    assert [fact.value for fact in memory.facts().facts] == ["Oslo"]


@pytest.mark.slow
def test_the_review_queue_is_filtered_and_decided(page, memory):
    unsure = {"kind": "merge_entities", "confidence": 0.5}
    memory.edit([unsure | {"name": name, "into": f"{name} Lee"} for name in ("Ada", "Bo")])

    page.goto("/#/dreams?run=review")
    expect(page.locator(".edit")).to_have_count(2)
    page.get_by_label("Select: Ada").check()
    button(page, "Approve 1").click()
    expect(page.locator(".edit")).to_have_count(1)
    page.get_by_label("Select all shown").check()
    button(page, "Decline 1").click()
    expect(page.get_by_text("No edit waits for review")).to_be_visible()
    link(page, "All edits").click()
    page.get_by_role("combobox", name="status").select_option("declined")
    expect(page.locator(".edit .after")).to_have_text(["Bo Lee"])
    assert [each.alias for each in memory.aliases().aliases] == ["Ada"]


@pytest.mark.slow
def test_text_and_files_are_added(page, memory):
    page.goto("/#/add")
    page.get_by_label("Text", exact=True).fill("I live in Porto.")
    page.get_by_label("Speaker").fill("Ana")
    button(page, "Remember").click()
    expect(page.locator(".section", has_text="Accepted")).to_contain_text("Ana lives in Porto")

    files = {"notes.md": b"# Team\n\nBo lives in Oslo.\n", "noise.bin": bytes(range(256))}
    files["chat.jsonl"] = b'{"text": "I live in Rome.", "speaker": "Cy", "at": "2025-01-01"}\n'
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator(".upload", has_text="notes.md")).to_contain_text("Bo lives in Oslo")
    expect(page.locator(".upload", has_text="noise.bin").get_by_role("alert")).to_be_visible()
    expect(page.locator(".upload", has_text="chat.jsonl")).to_contain_text("1 message added")
    assert [each.id for each in memory.documents().documents] == ["notes.md"]


@pytest.mark.slow
def test_a_failed_extraction_is_listed_and_retried(claude, page, memory):
    claude.queue(refusal(), claims(claim("I live in Oslo", "Ada", "home", "Oslo")))
    cause = memory.ingest("I live in Oslo.", speaker="Ada").episode.error

    page.goto("/#/health")
    expect(page.locator(".item", has_text="I live in Oslo.")).to_contain_text(cause)
    button(page, "Retry all").click()
    expect(page.get_by_text("None has failed.")).to_be_visible()
    assert [fact.value for fact in memory.facts().facts] == ["Oslo"]


@pytest.mark.slow
def test_the_first_key_keeps_its_maker_signed_in(page, memory):
    page.goto("/#/access")
    for name in ("owner", "agent"):
        button(page, "New key…").click()
        page.locator("dialog").get_by_label("Name", exact=True).fill(name)
        button(page, "Make the key").click()
        assert memory.with_key(page.get_by_label("Secret").input_value()).whoami().key.name == name
        button(page, "Done").click()
        expect(page.locator(".caller")).to_contain_text("owner · admin")
    button(page, "Revoke agent").click()
    button(page, "Revoke").click()
    expect(page.locator("tr", has_text="agent")).to_contain_text("revoked")


@pytest.mark.slow
def test_a_key_for_named_fields_sees_only_its_records(page, memory):
    memory.set_schema(CRM)
    memory.write_records([customer("Birch", seats=77)])
    made = memory.create_key("names", namespaces=["default"], read_fields=["Customer.name"])

    page.goto("/")
    page.get_by_label("API key").fill(made.secret)
    page.keyboard.press("Enter")
    expect(page.locator("td")).to_have_text(["Birch"])
    expect(page.locator("nav a")).to_contain_text(["Records", "Query", "Access"])
    expect(page.locator("nav a")).to_have_count(3)


@pytest.mark.slow
def test_the_keyboard_is_enough_and_fields_follow_the_url(page, memory):
    memory.ingest_batch([told("Bob", "home", "Oslo"), told("Bob", "job", "cook")])
    memory.ingest(**told("Bo", "home", "Rome"))

    page.goto("/#/entities")
    expect(page.locator("h1")).to_have_text("Bob")
    page.keyboard.press("/")
    expect(page.get_by_label("Find a name")).to_be_focused()
    page.keyboard.insert_text("bo")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Bo")
    expect(page).to_have_url(re.compile("find=bo"))
    page.goto("/#/entities?find=ada")
    expect(page.get_by_label("Find a name")).to_have_value("ada")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+Alt+[")
    expect(page).to_have_url(re.compile("find=ada&known_at="))

    page.goto("/#/dreams?run=all")
    page.get_by_label("author").fill("job")
    page.keyboard.press("Enter")
    page.goto("/#/dreams?run=all&author=dream")
    expect(page.get_by_label("author")).to_have_value("dream")


@pytest.mark.slow
def test_a_half_typed_date_outlasts_a_poll(page, memory):
    page.goto("/#/log?as_of=2025-03-01")
    expect(page.get_by_text("No commits", exact=True)).to_be_visible()
    field = page.get_by_label("True at", exact=True)
    field.fill("0020-03-01")
    memory.ingest(**told("Ada", "home", "Oslo"))
    expect(page.locator(".log")).to_be_visible()
    assert field.input_value() == "0020-03-01"
    field.blur()
    expect(field).to_have_value("2025-03-01")
