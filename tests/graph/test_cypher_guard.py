"""What the guard refuses and what it lets through. Nothing here reaches an engine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.graph.cypher.guard import checked
from hitherto.runtime.errors import InvalidInput

LOAD = "LOAD CSV FROM $source AS row RETURN row"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("MATCH (n) sEt n.text = ''", "SET writes"),
        ("MATCH (n) ſet n.text = ''", "SET writes"),
        ("MATCH (n) DETACH DELETE n", "writes"),
        ("MATCH (n) CALL (n) { MERGE (:Copy) } RETURN 1", "MERGE writes"),
        ("MATCH (n) INSERT (:Copy)", "INSERT writes"),
        ("WITH 1 AS x FOREACH (y IN [x] | REMOVE y.z)", "writes"),
        (LOAD, "LOAD reaches files"),
        (f"RETURN 1 AS row UNION {LOAD}", "LOAD"),
        (f"WITH 1 AS as WITH as {LOAD}", "LOAD"),
        (f"WITH 1.5 AS x WHERE x > .5 {LOAD}", "LOAD"),
        (f"WITH '//' AS x {LOAD}", "LOAD"),
        (f"WITH '/*' AS x {LOAD}, '*/'", "LOAD"),
        (f"WITH '\\\\' AS x {LOAD}, ''", "LOAD"),
        (f"WITH 1 AS `'` {LOAD} AS `'`", "LOAD"),
        (f"WITH 1 AS x // '\r{LOAD} //'", "LOAD"),
        (f"WITH 1 AS x /* /* */ {LOAD}", "LOAD"),
        (f"WITH 1 AS x\u2028{LOAD}", "LOAD"),
        (f"WITH 1 AS x WHERE x = 1{LOAD}", "runs into a word"),
        (f"WITH 1 AS x WHERE x = $1{LOAD}", "runs into a word"),
        (r"WITH 1 AS x \u004cOAD CSV FROM $source AS row RETURN row", "only inside a string"),
        (rf"WITH 'a\u0027 AS x {LOAD} //'", "Unicode escape"),
        (rf"WITH 'a\u+027 AS x {LOAD} //'", "Unicode escape"),
        (rf"WITH 'a\u005c' AS x, ' AS y {LOAD} //'", "Unicode escape"),
        (rf"WITH 1 AS `a\u0060 {LOAD} //`", "backslash"),
        ("COPY (RETURN 1) TO $target", "COPY reaches files"),
        ("EXPORT DATABASE $target", "start with"),
        ("INSTALL httpfs", "start with"),
        ("STOP DATABASE mine", "start with"),
        ("CYPHER 25 RETURN 1", "start with"),
        ("// nothing", "start with"),
        ("SHOW SETTINGS", "administration"),
        ("WITH 1 AS x TERMINATE TRANSACTION 'mine'", "administration"),
        ("CALL { USE system RETURN 1 AS x } RETURN x", "administration"),
        ("CALL { RETURN 1 AS x } IN TRANSACTIONS RETURN x", "administration"),
        ("RETURN 1; INSTALL httpfs", "one statement"),
        ("CALL db.clearQueryCaches", "CALL db.clearQueryCaches is refused"),
        ("CALL db.labels.more()", "is refused"),
        ("CALL/**/`dbms` . `listConfig`()", "CALL dbms.listConfig is refused"),
        ("MATCH (n) OPTIONAL CALL read_csv_serial($source) RETURN *", "is refused"),
        ("CALL threads = 64", "is refused"),
        ("CALL", "is refused"),
        ("RETURN apoc.cypher.runFirstColumnSingle($text, {})", "function apoc.cypher"),
        ("RETURN `apoc.util.sleep` /**/ (1)", "function apoc.util.sleep"),
        ("RETURN {a: `apoc` . util.sleep(1)}", "function apoc.util.sleep"),
        ("RETURN [1][0..apoc.date.truncate(1)]", "function apoc.date.truncate"),
        ("RETURN [1][x..apoc.util.sleep(1)]", "function apoc.util.sleep"),
        ("RETURN 1,\n 'open", "line 2, column 2: this string"),
        pytest.param("RETURN " + "[(" * 20, "nested", id="deep"),
        ("RETURN 1 /* open", "comment is never closed"),
    ],
)
def test_refused(query, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked(query)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (f:Fact) WHERE f.text CONTAINS 'DELETE; CALL x.y() // \\' LOAD' RETURN f",
        "MATCH (start:Set)-[:USE*1..3]->(`create`) RETURN start.set, {load: $delete, call: 1e3}",
        "call db.labels() yield label return label",
        "MATCH (n) CALL (n) { RETURN n.valid_from.year AS année } RETURN année",
        "RETURN duration.between($as_of, datetime.truncate('day', datetime())).days",
        r"RETURN 'caf\u00e9', 'C:\\users', [1][0].use",
    ],
)
def test_let_through_unchanged(query):
    assert checked(query).text == query


def test_the_engine_gets_no_comments_and_the_same_line_numbers():
    statement = checked("RETURN /* $a\n **/ $b,\u00a0$`c d`; // \\u000a DELETE")

    assert statement.text.split("\n") == ["RETURN      ", "     $b, $`c d`" + " " * 17]
    assert statement.parameters == {"b", "c d"}


@given(st.lists(st.sampled_from([*"'\"`\\/*.$(:;\n 1x", "CALL ", "SET ", "\\u0027"]), max_size=12))
def test_what_passes_once_passes_unchanged_again(parts):
    try:
        statement = checked("RETURN " + "".join(parts))
    except InvalidInput:
        return
    assert checked(statement.text) == statement
