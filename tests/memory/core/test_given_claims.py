"""A caller's claims: the sentence that they get, and the notices."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.language.wording.claims import sentence_for


def claim(attribute, value, subject="api", **more):
    return {"subject": subject, "attribute": attribute, "value": value, **more}


def tell(memory, *claims, **fields):
    return memory.ingest("Noted.", claims=list(claims), **fields)


@pytest.mark.parametrize(
    ("attribute", "stated", "denied", "ended"),
    [
        ("depends_on", "depends on", "does not depend on", "no longer depends on"),
        ("reliesOn", "relies on", "does not rely on", "no longer relies on"),
        ("LIVES_IN", "lives in", "does not live in", "no longer lives in"),
        ("likes", "likes", "does not like", "no longer likes"),
        ("has", "has", "does not have", "no longer has"),
        ("allergic to", "is allergic to", "is not allergic to", "is no longer allergic to"),
        ("ownedBy", "is owned by", "is not owned by", "is no longer owned by"),
        ("is_fond_of", "is fond of", "is not fond of", "is no longer fond of"),
        ("member_of", "is a member of", "is not a member of", "is no longer a member of"),
        ("can_speak", "can speak", "cannot speak", "can no longer speak"),
        ("access_to", "has access to", "does not have access to", "no longer has access to"),
    ],
)
def test_a_verb_is_used_as_one(memory, attribute, stated, denied, ended):
    forms = [{}, {"polarity": "negative"}]
    told = [tell(memory, claim(attribute, "x", **form)).facts[0].text for form in forms]

    assert told == [f"api {stated} x.", f"api {denied} x."]
    assert sentence_for("api", attribute, "x", "end", "positive") == f"api {ended} x."


@pytest.mark.parametrize(
    ("attribute", "value", "mode", "polarity", "sentence"),
    [
        ("testCommand", "tox -q", "set", "positive", "Bo's test command is tox -q."),
        ("baseURL", "/v2", "set", "positive", "Bo's base URL is /v2."),
        ("status", "away", "set", "negative", "Bo's status is not away."),
        ("address", "1 Elm St.", "end", "positive", "Bo's address is no longer 1 Elm St."),
        ("alias", "B", "set", "positive", "Bo's alias is B."),
        ("notes", "none", "set", "positive", "Bo's notes are none."),
        ("skills", "Go", "add", "positive", "Bo's skills include Go."),
        ("date_of_birth", "1990", "set", "positive", "Bo's date of birth is 1990."),
        ("preferred name", "B", "set", "positive", "Bo's preferred name is B."),
        ("born_in", "Cork", "set", "positive", "Bo was born in Cork."),
        ("moved_to", "Cork", "set", "negative", "Bo did not move to Cork."),
        ("is_admin", "false", "set", "positive", "Bo is not admin."),
        ("manager", "", "end", "positive", "Bo no longer has any manager."),
        ("owns", "", "end", "positive", "Bo no longer owns anything."),
        ("eats", "ham", "end", "negative", "It is no longer true that Bo does not eat ham."),
    ],
)
def test_other_claims_read_as_english(attribute, value, mode, polarity, sentence):
    assert sentence_for("Bo", attribute, value, mode, polarity) == sentence


@given(st.text("abeinostdB_- ", min_size=1), st.sampled_from(["set", "add", "end"]))
def test_any_attribute_gets_a_sentence_with_its_subject_and_value(attribute, mode):
    sentence = sentence_for("Bo", attribute, "42", mode, "positive")

    assert "Bo" in sentence and sentence.endswith(" 42.")


@pytest.mark.parametrize(
    ("text", "stored"),
    [(None, "915b78507e1114edee66094be92ade6e"), ("", "e088208b578b6c3ab63d90faaaa95b39")],
)
def test_the_wording_is_no_part_of_a_requests_fingerprint(memory, text, stored):
    tell(
        memory, claim("depends_on", "redis", text=text), claim("port", "80", mode="end", text=text)
    )

    [entry] = memory._engine.journal.read("default", 0, 1)
    assert entry.events[0].fingerprint == stored


def test_an_end_that_closes_nothing_says_where_its_value_is(memory):
    tell(memory, claim("lint command", "Ruff"), claim("formatter", "black"))

    [missed] = tell(memory, claim("lint cmd", "ruff", mode="end")).notices
    [unknown] = tell(memory, claim("checker", None, mode="end")).notices

    assert missed == (
        "The end of 'ruff' in ('api', 'lint cmd') closed nothing. "
        "In memory, that value is held under 'lint command'."
    )
    assert unknown == "The end of every value in ('api', 'checker') closed nothing."
    assert tell(memory, claim("lint command", "ruff", mode="end")).notices == []


def test_an_end_that_may_not_close_its_value_says_so(memory):
    tell(memory, claim("port", "80"))

    told = tell(memory, claim("port", "80", mode="end"), role="assistant")
    [early] = tell(memory, claim("port", "80", mode="end"), at="2020-01-01").notices

    assert "keeps what a user said" in told.notices[0] and told.contested[0].value == "80"
    assert "The value is there" in early


def test_a_batch_lists_some_notices_and_counts_the_rest(memory):
    batch = [{"text": "Noted.", "claims": [claim("port", n, mode="end")]} for n in range(13)]

    notices = memory.ingest_batch(batch).notices

    assert (len(notices), "'0'" in notices[0], notices[-1].endswith(": 3.")) == (11, True, True)


def test_the_extractors_own_ends_give_no_notice(memory):
    assert memory.ingest("I no longer work at Elm.", speaker="Bo").notices == []


@pytest.mark.parametrize(
    ("subject", "attribute", "is_twin"),
    [
        ("mail relay", "connect timeout", True),
        ("Mail_Relay", "connect_timeout", True),
        ("mail-relay", "timeout", True),
        ("mail-relay", "max connect timeouts", True),
        ("mail-relay", "connect timeout", False),
        ("mail-relay", "read timeout", False),
        ("mail-relay-2", "connect timeout", False),
    ],
)
def test_a_new_slot_beside_a_near_twin_names_it_once(memory, subject, attribute, is_twin):
    tell(memory, claim("connect timeout", "30s", "mail-relay"))

    notices = tell(memory, claim(attribute, "5s", subject)).notices

    assert ["('mail-relay', 'connect timeout')" in each for each in notices] == [True] * is_twin
    assert tell(memory, claim(attribute, "9s", subject)).notices == []


@pytest.mark.parametrize(
    ("first", "second", "is_similar"),
    [
        (("api", "database"), ("api", "db"), True),
        (("api", "dbHost"), ("api", "database_hostname"), True),
        (("api", "python version"), ("api", "python"), True),
        (("api", "timeout (ms)"), ("the API", "timeout"), True),
        (("billing-service", "port"), ("billing", "port"), True),
        (("Ana", "home"), ("Ana Holt", "lives in"), True),
        (("Zoe", "employer"), ("Dr. Zoë", "company"), True),
        (("Ana", "home"), ("user", "city"), True),
        (("api", "db"), ("api", "db host"), False),
        (("api", "min workers"), ("api", "max workers"), False),
        (("Ana", "home"), ("Ana's sister", "home"), False),
        (("Ana Holt", "home"), ("Ana Ruiz", "home"), False),
        (("Bo", "home"), ("user", "home"), False),
        (("api", "-"), ("api", "."), False),
    ],
)
def test_similar_slots_are_named_with_their_facts(memory, first, second, is_similar):
    old = tell(memory, claim(first[1], "a", first[0]), speaker="Ana").facts

    told = tell(memory, claim(second[1], "b", second[0]), speaker="Ana")

    assert told.similar == old * is_similar


def test_a_similar_slot_counts_only_while_it_holds_a_value(memory):
    tell(memory, claim("database", "mysql"), claim("car", "Ford", mode="add"))
    tell(memory, claim("database", None, mode="end"))

    told = tell(memory, claim("db", "postgres"), claim("car", "Kia"))

    assert [fact.value for fact in told.similar] == ["Ford"]


def test_two_names_in_use_are_two_things(memory):
    tell(memory, claim("port", "80"), claim("host", "a", "api gateway"))

    assert tell(memory, claim("port", "81", "api gateway")).similar == []


def test_a_long_timeline_gives_its_last_value(backend, memory):
    memory.ingest_batch([{"text": "Noted.", "claims": [claim("db", n)]} for n in range(80)])

    assert [fact.value for fact in tell(memory, claim("database", "x")).similar] == ["79"]
    assert [f.value for f in tell(memory, claim("db", "x"), role="tool").contested] == ["79"]
    assert "79" in [f.value for f in tell(memory, claim("db", "y", "api server")).similar]
