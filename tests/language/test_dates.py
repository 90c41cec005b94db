import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitherto.language.dates import find_dates

ZONE = timezone(timedelta(hours=-5))
THURSDAY = datetime(2026, 3, 5, 14, 30, tzinfo=ZONE)


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE)


def only(text, at=THURSDAY, **options):
    [phrase] = find_dates(text, at, **options)
    return phrase


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


def check(marked, relation, start, end):
    """The sentence has its phrase in brackets."""
    text = marked.replace("[", "").replace("]", "")
    phrase = only(text)
    assert phrase.span == (marked.index("["), marked.index("]") - 1)
    assert phrase.text == text[slice(*phrase.span)]
    assert (phrase.relation, phrase.period.start, phrase.period.end) == (relation, start, end)


DAYS = """
The deadline is [March 20].                          | 2026-03-20
The deadline moved to [April 15].                    | 2026-04-15
We married [on April 15].                            | 2025-04-15
I was born [on 5 May 1990].                          | 1990-05-05
Signed [on the twenty-first of June, 2019].          | 2019-06-21
It opens [Sept. 5]. Then we rest.                    | 2026-09-05
Shipped [20-Feb-26].                                 | 2026-02-20
Released [2025-11-03].                               | 2025-11-03
Paid [on 25/12/2025].                                | 2025-12-25
We will meet [on 4 / 20 / 2026].                     | 2026-04-20
Paid [on 12\\25\\2025].                              | 2025-12-25
We will meet [on Nov,6].                             | 2026-11-06
We will meet [the Friday after next].                | 2026-03-20
We met [the Monday before last].                     | 2026-02-23
We will meet [on Sunday week].                       | 2026-03-15
We will meet [on May 3, Sunday].                     | 2026-05-03
We met [in 2019 on May 5].                           | 2019-05-05
We will rest [on Labour Day].                        | 2026-09-07
Pay it [by 3/20].                                    | 2026-03-20
The party is [Sat, Mar 14].                          | 2026-03-14
We will meet [on February 29].                       | 2028-02-29
The party is [on the 12th].                          | 2026-03-12
I paid [on the 12th].                                | 2026-02-12
Rent goes up [on the 1st of next month].             | 2026-04-01
I moved in [yesterday].                              | 2026-03-04
Come over [tomorrow].                                | 2026-03-06
I missed [yesterday's] call.                         | 2026-03-04
It lands [the day after tomorrow].                   | 2026-03-07
The meeting is [on Monday].                          | 2026-03-09
I swam [on Monday].                                  | 2026-03-02
I swam [on Thursday].                                | 2026-02-26
We spoke [last Friday].                              | 2026-02-27
We will speak [next Friday].                         | 2026-03-13
We spoke [two Fridays ago].                          | 2026-02-20
It was [Tuesday of last week].                       | 2026-02-24
It is [a week from Friday].                          | 2026-03-13
Vote [on the second Tuesday of next month].          | 2026-04-14
I start [next month on the 20th].                    | 2026-04-20
I will start [a week today].                         | 2026-03-12
I will bring up [last Friday, Feb 27].               | 2026-02-27
The log says [2016, Jan 12].                         | 2016-01-12
The log says [2021/17/Aug].                          | 2021-08-17
It was built [on 20250917].                          | 2025-09-17
I am back [4/22].                                    | 2026-04-22
I fly [in two days].                                 | 2026-03-07
I fly [in a month].                                  | 2026-04-05
It arrives [in 3 business days].                     | 2026-03-10
We ate out [on Christmas Eve].                       | 2025-12-24
I will visit [at Easter].                            | 2026-04-05
We met [on Thanksgiving 2021].                       | 2021-11-25
I was born [on 15 April of 87].                      | 1987-04-15
It is dated [12 Jan 25].                             | 2025-01-12
He died [on 6 May nineteen oh five].                 | 1905-05-06
We met [at Christmas of 99].                         | 1999-12-25
We will meet [Monday two weeks from now].            | 2026-03-16
I will pay [on the 9th in two months].               | 2026-05-09
It is due [2 days prior to June 10].                 | 2026-06-08
It is due [two days after the day after tomorrow].   | 2026-03-09
It opens [tomorrow, Friday].                         | 2026-03-06
It is [sept 14th next yr].                           | 2027-09-14
Me mudé [el 3 de marzo de 2024].                     | 2024-03-03
Je pars [le 5 mai].                                  | 2026-05-05
Ich war [vor 3 Tagen] hier.                          | 2026-03-02
Ich komme am [15. April].                            | 2026-04-15
Sono arrivato [ieri].                                | 2026-03-04
Eu viajo [amanhã].                                   | 2026-03-06
Ik ben [gisteren] verhuisd.                          | 2026-03-04
Я переехал [5 марта 2024].                           | 2024-03-05
我[2025年3月5日]搬家                                  | 2025-03-05
[3日前]に引っ越した                                   | 2026-03-02
"""

STRETCHES = """
I hiked [last weekend].                        | at      | 2026-02-28 | 2026-03-02
I quit [three weeks ago].                      | at      | 2026-02-09 | 2026-02-16
I quit [two months ago].                       | at      | 2026-01-01 | 2026-02-01
I graduated [in May].                          | at      | 2025-05-01 | 2025-06-01
I will graduate [in May].                      | at      | 2026-05-01 | 2026-06-01
What did I do [in 2019]?                       | at      | 2019-01-01 | 2020-01-01
I grew up [in the 90s].                        | at      | 1990-01-01 | 2000-01-01
We sailed [last summer].                       | at      | 2025-06-01 | 2025-09-01
It ships [in Q3].                              | at      | 2026-07-01 | 2026-10-01
It ships [in mid-April].                       | at      | 2026-04-10 | 2026-04-21
The photos [from last week] are good.          | at      | 2026-02-23 | 2026-03-02
What broke [in the last 3 days]?               | at      | 2026-03-02 | 2026-03-06
I ran [yesterday morning].                     | at      | 2026-03-04T06 | 2026-03-04T12
We dine [tonight at 8].                        | at      | 2026-03-05T20 | 2026-03-05T21
Call me [at 3:30pm on Monday].                 | at      | 2026-03-09T15:30 | 2026-03-09T15:31
It failed [at 2026-03-01T10:00:00Z].           | at      | 2026-03-01T05:00 | 2026-03-01T05:01
We dine [on Friday at 8pm next week].          | at      | 2026-03-13T20 | 2026-03-13T21
I was ill [the night before last].             | at      | 2026-03-03T18 | 2026-03-04
It was [a year ago last June].                 | at      | 2024-06-01 | 2024-07-01
It ships [in mid to late August].              | at      | 2026-08-10 | 2026-09-01
It fell in [last year's final quarter].        | at      | 2025-10-01 | 2026-01-01
It fell [in 2023-W10].                         | at      | 2023-03-06 | 2023-03-13
I studied [in 2015-17].                        | at      | 2015-01-01 | 2018-01-01
It was built [in the 19th century].            | at      | 1800-01-01 | 1900-01-01
It broke [less than 4 days ago].               | at      | 2026-03-01 | 2026-03-06
I came 2nd [last month].                       | at      | 2026-02-01 | 2026-03-01
It rose from 10 to 20 [last month].            | at      | 2026-02-01 | 2026-03-01
[Last year] may be the best.                   | at      | 2025-01-01 | 2026-01-01
Show orders [on or after 3/1/2021].            | since   | 2021-03-01 | 2021-03-02
Show orders [>= 2020-02-01].                   | since   | 2020-02-01 | 2020-02-02
It comes [more than a week after tomorrow].    | since   | 2026-03-13 | 2026-03-14
Pay it [no later than Friday].                 | until   | 2026-03-06 | 2026-03-07
I'm away [next week from Tuesday to Friday].   | between | 2026-03-10 | 2026-03-14
I'm away [from 4 to 22 next month].            | between | 2026-04-04 | 2026-04-23
I'm away [starting June 3 and ending June 7].  | between | 2026-06-03 | 2026-06-08
I have lived here [since November].            | since   | 2025-11-01 | 2025-12-01
I am vegan [for three years now].              | since   | 2023-01-01 | 2024-01-01
I've worked here [for 2 months].               | since   | 2026-01-01 | 2026-02-01
I've been ill [for the past three days].       | since   | 2026-03-02 | 2026-03-06
[From next Tuesday] I work at Acme.            | since   | 2026-03-10 | 2026-03-11
I lived there [after 2018].                    | since   | 2019-01-01 | 2020-01-01
Ich bin [seit dem 15. Januar] in Bonn.         | since   | 2026-01-15 | 2026-01-16
I'm in Rome [until the end of April].          | until   | 2026-04-16 | 2026-05-01
Closed [through Friday].                       | until   | 2026-03-06 | 2026-03-07
I worked there [until January].                | until   | 2026-01-01 | 2026-02-01
I smoked [before 2019].                        | until   | 2018-01-01 | 2019-01-01
I am out [until tomorrow at 5pm].              | until   | 2026-03-06T16 | 2026-03-06T17
I'm away [from May to July].                   | between | 2026-05-01 | 2026-08-01
I'm in Oslo [for the next two weeks].          | between | 2026-03-05 | 2026-03-20
I taught [from 2015 to 2019].                  | between | 2015-01-01 | 2020-01-01
I'll be gone [Dec 28 - Jan 3].                 | between | 2026-12-28 | 2027-01-04
The fair is [3 to 7 June].                     | between | 2026-06-03 | 2026-06-08
I'm off [for a week from Monday].              | between | 2026-03-09 | 2026-03-16
I'm busy [tomorrow from 9 to 1].               | between | 2026-03-06T09 | 2026-03-06T13
"""

NO_DATE = """
We may go, and they march on.
I sat in the sun.
I read Psychology Today and like it.
My sister April is here, with a gift from June.
She was named after April.
Use port 2031 with version 3.11.
Upgrade to 3.11.12 now.
Add 1/2 cup of flour.
It is open 24/7 and the odds are 50/50.
It costs $2019, or 1999 euros.
Call 555-2019 or +44 20 7946 2020.
We changed the timeout from 2010 to 2030.
It comes in 2000 pieces.
I swim on Mondays and every Friday.
I swim every Monday and Thursday.
I work on Friday mornings.
The shop is open Monday to Friday.
Rent is due on the 1st of every month.
I usually ski in January.
I like to ski in winter.
I lived there for two years.
I wrote it in two days.
It will last a week.
The next day we left.
It is my last day.
We meet on the third Tuesday.
Order 20250917 is late.
She is in her 30s.
It is on the 5th floor.
I bought a Christmas tree.
At the end of the day, it works.
Good morning, see the 4:3 screen at 5pm.
It is due February 30.
I felt ill two days after the second dose.
She scored in the third quarter.
Scores went 7/10 to 9/10.
Year-end bonuses are good.
Stop if n < 2048.
Das Buch ist hier. Guten Morgen!
"""


@pytest.mark.parametrize(("marked", "day"), table(DAYS))
def test_a_phrase_names_its_day(marked, day):
    check(marked, "at", local(day), local(day) + timedelta(days=1))


@pytest.mark.parametrize(("marked", "relation", "start", "end"), table(STRETCHES))
def test_a_phrase_names_its_stretch_and_relation(marked, relation, start, end):
    check(marked, relation, local(start), local(end))


@pytest.mark.parametrize("text", NO_DATE.strip().splitlines())
def test_words_that_only_look_like_dates_give_none(text):
    assert find_dates(text, THURSDAY) == []


@pytest.mark.parametrize(
    "text",
    [
        "We left the Friday before the exam.",
        "She rang on Friday of that week.",
        "We married in March two years later.",
        "We met in July of the same year.",
        "It happened on 9 July the year before.",
        "It was on 15 April of 987.",
        "Pay on the 31st of next month.",
    ],
)
def test_a_phrase_that_cannot_be_read_whole_is_not_read(text):
    assert find_dates(text, THURSDAY) == []


@pytest.mark.parametrize(
    ("text", "precision"),
    table("""
        tomorrow at 9:15 | minute
        tonight          | hour
        March 5          | day
        last week        | week
        in March 2021    | month
        next winter      | season
        four years ago   | year
        the 1980s        | decade
    """),
)
def test_precision_is_that_of_the_words(text, precision):
    assert only(text).period.precision == precision


def test_weekdays_cross_new_year():
    assert only("I left on Tuesday", local("2027-01-01")).period.start == local("2026-12-29")
    assert only("I will go on Monday", local("2026-12-31")).period.start == local("2027-01-04")


def test_a_given_tense_overrides_the_sentence():
    assert only("I will go in May", tense="past").period.start == local("2025-05-01")
    assert only("I went in January", tense="future").period.start == local("2027-01-01")


@pytest.mark.parametrize("tense", [None, "past"])
@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("I accepted an offer, starting January 11", "2027-01-11"),
        ("I accepted an offer beginning in September", "2027-09-01"),
        ("I accepted an offer, starting December 1", "2026-12-01"),
        ("I got a job that starts on January 11", "2027-01-11"),
        ("I resigned, effective January 15", "2027-01-15"),
        ("They raised the rent starting February 1", "2027-02-01"),
        ("They raised the rent starting September 1", "2026-09-01"),
        ("I signed a lease from February 1", "2027-02-01"),
        ("I signed a lease until June", "2027-06-01"),
        ("I worked there starting in March", "2026-03-01"),
        ("I signed at the beginning of March", "2026-03-01"),
    ],
)
def test_what_was_agreed_in_the_past_may_start_in_the_future(text, start, tense):
    assert only(text, at=local("2026-12-25"), tense=tense).period.start == local(start)


def test_have_got_is_in_the_present():
    at = local("2026-03-02")
    assert only("I've got the dentist on 12 March", at=at).period.start == local("2026-03-12")
    assert only("I got a puppy on 12 March", at=at).period.start == local("2025-03-12")


def test_each_clause_has_its_own_tense():
    found = find_dates("I flew out on Monday and I will be back on Tuesday.", THURSDAY)
    assert [each.period.start for each in found] == [local("2026-03-02"), local("2026-03-10")]


def test_a_move_from_one_date_to_another_is_two_dates():
    found = find_dates("We moved the launch from March 20 to April 15.", THURSDAY)
    assert [(each.relation, each.period.start) for each in found] == [
        ("at", local("2026-03-20")),
        ("at", local("2026-04-15")),
    ]


@pytest.mark.parametrize(
    ("text", "order", "day", "ambiguous"),
    [
        ("03/04/2026", "month-first", "2026-03-04", True),
        ("03/04/2026", "day-first", "2026-04-03", True),
        ("03/14/2026", "day-first", "2026-03-14", False),
        ("04/04/2026", "day-first", "2026-04-04", False),
        ("2026-03-04", "day-first", "2026-03-04", False),
    ],
)
def test_order_settles_only_what_reads_both_ways(text, order, day, ambiguous):
    phrase = only(text, order=order)
    assert (phrase.period.start, phrase.ambiguous) == (local(day), ambiguous)


def test_days_are_the_speakers_own():
    late = datetime(2026, 3, 7, 23, 30, tzinfo=ZoneInfo("America/New_York"))
    period = only("tomorrow", late).period
    assert period.start.isoformat() == "2026-03-08T00:00:00-05:00"
    assert period.end.isoformat() == "2026-03-09T00:00:00-05:00"


def test_a_time_beyond_the_calendar_is_no_date():
    assert find_dates("yesterday", datetime(1, 1, 1, tzinfo=UTC)) == []
    assert find_dates("next year", datetime(9999, 6, 1, tzinfo=UTC)) == []


def test_a_moment_without_an_offset_is_refused():
    with pytest.raises(ValueError, match="UTC offset"):
        find_dates("today", THURSDAY.replace(tzinfo=None))


def test_a_phrase_that_repeats_without_end_does_not_exhaust_the_stack():
    assert find_dates("the day after " * 3000 + "tomorrow", THURSDAY)


def test_english_never_loads_dateparser():
    program = (
        "import sys, datetime as d; from hitherto.language.dates import find_dates;"
        "assert find_dates('A trip to Mars on 5 April 2026', d.datetime.now(d.UTC));"
        "assert 'dateparser' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


WORDS = (
    "the of from to - , for last next end ago at on since until before after in a week day year "
    "friday march 5 31 0 9999 2026 2/29 5pm 12:30 5th weekend 9999-12-31T23:59Z 0001-01-01 ² . "
    "'s between and tomorrow now christmas half q1 less than first night century 87 hier je 0月0日"
)
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join) | st.text(max_size=30)
ZONES = st.sampled_from([UTC, ZONE, timezone(timedelta(hours=14))])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(TEXTS, st.datetimes(timezones=ZONES))
def test_any_text_at_any_time_gives_ordered_phrases(text, at):
    free = 0
    for phrase in find_dates(text, at):
        start, end = phrase.span
        assert free <= start < end and text[start:end] == phrase.text
        assert phrase.period.start < phrase.period.end
        assert phrase.period.start.utcoffset() == at.utcoffset()
        free = end


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The rent goes up to £1120 on October 1.", "on October 1"),
        ("I paid 1999 on March 3.", "on March 3"),
        ("It costs €2010 March 3.", "March 3"),
        ("The code is 1999 until Friday.", "until Friday"),
        ("On March 3, 1500 guests came.", "On March 3"),
    ],
)
def test_an_amount_beside_a_date_is_not_its_year(text, words):
    [phrase] = find_dates(text, datetime.fromisoformat("2026-03-05T14:30Z"))
    assert (phrase.text, phrase.period.start.year) == (words, 2026)


@pytest.mark.parametrize(
    ("text", "words", "start"),
    [
        (
            "The call is on 15 January 2027 at 3pm EST.",
            "on 15 January 2027 at 3pm EST",
            "01-15T21:00",
        ),
        ("The call is on 15 July 2027 at 3pm EST.", "on 15 July 2027 at 3pm EST", "07-15T20:00"),
        ("It is at 23:30 UTC on 15 July 2027.", "at 23:30 UTC on 15 July 2027", "07-16T00:30"),
        ("It is on 15 July 2027, 9-10am PT.", "on 15 July 2027, 9-10am PT", "07-15T17:00"),
        ("It is on 15 July 2027 at 3pm IST.", "on 15 July 2027 at 3pm", "07-15T15:00"),
        ("It is on 15 July 2027 at 3pm GMT+1.", "on 15 July 2027 at 3pm", "07-15T15:00"),
    ],
)
def test_a_time_in_a_named_zone_is_moved_to_the_speakers_clock(text, words, start):
    (found,) = find_dates(text, datetime.fromisoformat("2027-01-02T10:00+01:00"))

    assert (found.text, found.period.start.isoformat()) == (words, f"2027-{start}:00+01:00")
