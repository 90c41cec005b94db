"""Each format, on files that real programs made (tests/fixtures/documents/make.py)."""

import io
import os
import re
import signal
import sys
import threading
import wave
import zipfile
from datetime import UTC, datetime, timedelta, timezone
from functools import partial

import numpy as np
import pytest
from paths import DOCUMENTS
from PIL import Image

from hitherto.language.readers import detection
from hitherto.language.readers.blocks import Block, NeedsRecognition, ReadOptions
from hitherto.language.readers.characters import decode_lines
from hitherto.language.readers.chunks import MAX_CHARS, chunks
from hitherto.language.readers.files import read
from hitherto.language.readers.isolation import in_child
from hitherto.language.readers.pdf import PdfLine, arrange
from hitherto.runtime import children
from hitherto.runtime.errors import InvalidInput, Unavailable

FILES = {path.name: path.read_bytes() for path in DOCUMENTS.glob("*/*.*")}
TEXT_FILES = ["notes.txt", "notes.md", "article.html", "stock.csv", "letter.eml", "letters.mbox"]
TEXT_FILES += ["talk.srt", "talk.vtt"]
NOTICE = ["The gate code is 4821.", "Deliveries arrive on Tuesday."]


def reading(content, name="file", **options):
    return read(FILES.get(content, content), name, ReadOptions(**options))[1]


def texts(content, name="file", **options):
    return [block.text for block in reading(content, name, **options).blocks]


def recorded(samples):
    recording = io.BytesIO()
    with wave.open(recording, "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(samples)
    return recording.getvalue()


def repacked(name, member, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(FILES[name])) as old, zipfile.ZipFile(packed, "w", 8) as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == member else old.read(each))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *zip(TEXT_FILES, ["text", "markdown", "html", "csv", "email", "mbox"], strict=False),
        ("talk.srt", "subtitles"),
        ("talk.vtt", "subtitles"),
        ("handbook.docx", "docx"),
        ("handbook.pdf", "pdf"),
        ("stock.xlsx", "xlsx"),
    ],
)
def test_the_type_comes_from_the_content(name, expected):
    assert read(FILES[name], "wrong.jpg", ReadOptions())[0] == expected


@pytest.mark.parametrize("name", ["handbook.html", "handbook.docx", "handbook.pdf", "printed.pdf"])
def test_one_text_keeps_its_structure_through_every_program(name):
    found = reading(name)
    cut = list(chunks(found.blocks))

    assert found.title == "Orchard handbook"
    assert [chunk.text(found.title).partition("\n")[0] for chunk in cut[:3]] == [
        "Orchard handbook › Pruning",
        "Orchard handbook › Pruning › Young trees",
        "Orchard handbook › Harvest",
    ]
    assert cut[0].body.text.split("\n") == [
        "The apple trees are pruned in February, before the buds swell and after the hardest frost "
        "has passed, so that every cut can heal in the first warm weeks of the year. Zoë keeps the "
        "saws in the north shed.",
        "A pruned branch goes to the chipper on the same day.",
    ]
    if name.endswith(".pdf"):
        assert [chunk.body.page for chunk in cut] == [1, 1, 2]
        assert found.at.tzinfo
    else:
        assert cut[3].body.text == "Variety: Boskoop | Crates: 140\nVariety: Elstar | Crates: 95"


def test_running_heads_and_page_numbers_go_and_a_sentence_may_cross_a_page():
    def page(number, *lines):
        placed = [("Annual report", 0.96), *((text, 0.5) for text in lines), (str(number + 9), 0.1)]
        return [PdfLine(text, 10, 800 * up + 10, 800 * up, up) for text, up in placed]

    pages = [page(1, "The yield rose"), page(2, "by a third. It fell again."), page(3, "140")]

    assert [(b.page, b.text) for b in arrange(dict(enumerate(pages, 1)))] == [
        (1, "Annual report"),
        (1, "The yield rose by a third."),
        (2, "It fell again."),
        (3, "140"),
    ]


def test_a_word_file_gives_its_date_and_accepts_its_tracked_changes():
    change = b"</w:t></w:r><w:del><w:r><w:t>two</w:t></w:r></w:del><w:ins><w:r><w:t>three</w:t>"
    edited = repacked(
        "handbook.docx",
        "word/document.xml",
        lambda xml: xml.replace(
            b"Keep one", b"Keep\xc2\xa0" + change + b"</w:r></w:ins><w:r><w:t>"
        ),
    )
    modified = b"<dcterms:modified>2025-02-01T10:00:00Z</dcterms:modified></cp:"
    dated = repacked(
        "handbook.docx",
        "docProps/core.xml",
        lambda xml: re.sub(rb"<dcterms:modified.*modified>", b"", xml).replace(
            b"</cp:coreP", modified + b"coreP"
        ),
    )

    assert "Keep three leader." in texts(edited)
    assert reading(dated).at == datetime(2025, 2, 1, 10, tzinfo=UTC)


def test_a_workbook_gives_each_row_with_its_sheet_and_its_columns_names():
    assert [
        (c.headings, c.body.row, c.body.text) for c in chunks(reading("stock.xlsx").blocks)
    ] == [
        (
            ("Cold store",),
            1,
            "Stock at the end of the harvest\n"
            "Variety: Boskoop | Crates: 140 | Picked: 2025-10-03\nVariety: Elstar | Crates: 17.5",
        ),
        (("Buyers",), 2, "Name: Café Müller | Postcode: 01067"),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Variety,Crates,Row\nElstar,95,North",
        "Variety;Crates;Row\n;;\nElstar;95;North\n",
        "sep=|\nVariety|Crates|Row\nElstar|95|North",
        "Stock report\n\nVariety\tCrates\tRow\nElstar\t95\tNorth",
        "What,Where,\nVariety,Crates,Row\nElstar,95,North",
    ],
)
def test_a_table_finds_its_delimiter_and_its_header(table):
    assert texts(table, "stock.csv")[-1] == "Variety: Elstar | Crates: 95 | Row: North"


def test_markdown_gives_its_front_matter_and_keeps_code_from_the_extractor():
    found = reading("notes.md")

    assert (found.title, found.at.isoformat()) == ("Hive notes", "2025-04-12T00:00:00")
    assert [block.text for block in found.blocks if block.level] == ["Spring", "Yields"]
    assert found.blocks[-1] == Block("# Not a heading\nweigh --all", prose=False)
    assert texts("# Types\nUse List<String> here.")[1] == "Use List<String> here."


def test_a_page_loses_its_boilerplate():
    found = reading("article.html")

    assert [block.text for block in found.blocks] == [
        "Late frost",
        "The frost of 4 May took a third of the pear blossom in Zoë's orchard.",
        "What helped",
        "Candles between the rows cost €400 & saved the cherries.",
    ]
    assert (found.title, found.at) == ("Late frost", datetime(2025, 5, 6, 5, 30, tzinfo=UTC))


def test_an_email_has_a_date_a_speaker_and_attachments_and_its_quotes_state_nothing():
    found = reading("letter.eml")

    assert found.title == "Café order"
    assert found.at == datetime(2025, 3, 4, 9, 15, tzinfo=timezone(timedelta(hours=1)))
    assert [(b.text, b.speaker) for b in found.blocks if b.prose and not b.level] == [
        ("I live in Tromsø now.", "Zoë Marsh")
    ]
    assert [b.text for b in found.blocks[-2:]] == ["order.csv", "Variety: Elstar | Crates: 4"]


def test_an_attachment_that_cannot_be_read_is_named_and_the_message_is_kept():
    found = reading(FILES["letter.eml"].replace(b"VmFyaWV0eSxDcmF0ZXMK", b"AAECAwQFBgcICQoL"))

    assert "I live in Tromsø now." in [block.text for block in found.blocks]
    assert found.notices[0].startswith("Left out order.csv: its format is not supported")


def test_each_message_of_a_mailbox_has_its_own_date_and_speaker():
    said = [b for b in reading("letters.mbox").blocks if b.speaker]

    assert [(b.at.day, b.speaker, b.text) for b in said] == [
        (4, "Zoe Marsh", "The new ladders cost €90."),
        (4, "Zoe Marsh", "From now on they hang in the barn."),
        (6, "Ivo Brandt", "The hail nets come on Friday."),
    ]


def test_subtitles_become_sentences_with_their_times():
    assert reading("talk.srt").blocks == [
        Block("Zoë grafts the pears in early spring.", second=1),
        Block("The wax must be warm: 40 degrees will do.", second=75),
    ]
    assert reading("talk.vtt").blocks == [
        Block("I graft the pears in spring.", second=1, speaker="Zoë"),
        Block("Is the wax & tape enough?", second=75, speaker="Ivo"),
    ]


@pytest.mark.parametrize("name", TEXT_FILES)
def test_text_reads_the_same_however_it_was_saved(name):
    text, clean = FILES[name].decode(), reading(name)

    for saved in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode(),
        text.replace("\n", "\r").encode(),
        text.replace("\n\n", "\0").replace("\n", " \n").replace("\0", " \n\n").encode(),
        text.replace("ë", "e\u0308").encode(),
        text.encode("cp1252"),
        text.encode(),
    ):
        assert reading(saved, encoding="cp1252") == clean, saved


@pytest.mark.parametrize(
    ("label", "saved_as", "named", "words"),
    [
        ("ISO-8859-1", "cp1252", None, "It costs €9."),
        ("iso-8859-1", "utf-8", None, "It costs €9."),
        ("koi8-r", "koi8-r", None, "Привет"),
        ("iso-2022-jp", "iso-2022-jp", None, "東京"),
        ("utf-8", "cp1251", "cp1251", "Привет"),
        ("x-unknown", "ascii", None, "Hello"),
        ("utf-16", "ascii", None, "Hello"),
    ],
)
def test_a_page_and_an_email_may_name_their_encoding(label, saved_as, named, words):
    page = f'<html><meta charset="{label}"><p>{words}</p>'
    mail = f"From: a@b.org\nSubject: Hi\nContent-Type: text/plain; charset={label}\n\n{words}"

    for text in (page, mail):
        assert texts(text.encode(saved_as), encoding=named)[-1] == words


def test_a_long_file_that_is_not_unicode_is_refused_with_the_line():
    with pytest.raises(InvalidInput, match="line 5001 is not in the UTF-8 encoding"):
        list(decode_lines(io.BytesIO(b"a line\r\n" * 5000 + b"Zo\xeb\r\nend")))


def test_a_pdf_keeps_a_hyphen_at_the_end_of_a_line_if_it_belongs_to_the_word():
    lines = ["A well-known grower saw the well-", "known or-", "chard of Smith-", "Jones, row B-"]
    shown = " ".join(f"({line}) '" for line in [*lines, "12."])
    pdf = f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> >> >> >> endobj
4 0 obj <<>> stream
BT /F 12 Tf 14 TL 50 500 Td {shown} ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""

    assert texts(pdf.encode()) == [
        "A well-known grower saw the well-known orchard of Smith-Jones, row B-12."
    ]


def test_terminal_colours_are_not_text():
    assert texts("\x1b[32mAll green\x1b[0m today.") == ["All green today."]


def test_a_picture_and_a_scan_are_read_by_ocr():
    assert texts("notice.png") == NOTICE
    assert reading("scan.pdf").blocks == [Block(text, page=1) for text in NOTICE]


@pytest.mark.slow
def test_speech_is_transcribed_with_its_time():
    found = reading("speech.ogg").blocks

    assert " ".join(b.text for b in found) == (
        "The meeting is on Friday. Please bring the green folder."
    )
    assert found[0].second == 0


@pytest.mark.slow
def test_speech_past_the_models_window_keeps_its_time():
    import av

    with av.open(io.BytesIO(FILES["speech.ogg"])) as ogg:
        resampler = av.AudioResampler("s16", "mono", 16_000)
        frames = [each for frame in ogg.decode(audio=0) for each in resampler.resample(frame)]
    speech = b"".join(frame.to_ndarray().tobytes() for frame in frames)

    found = reading(recorded(bytes(2 * 16_000 * 70) + speech + bytes(2 * 16_000 * 20))).blocks

    assert "Friday" in found[0].text
    assert 68 <= found[0].second <= 71
    assert found[0].second < found[1].second <= 73


@pytest.mark.slow
def test_no_words_are_made_up_for_noise():
    noise = np.random.default_rng(0).normal(0, 650, 160_000).astype("<i2")

    with pytest.raises(InvalidInput, match="it holds no text"):
        reading(recorded(noise.tobytes()))


@pytest.mark.parametrize("name", ["notice.png", "scan.pdf", "speech.ogg"])
def test_a_caller_who_will_not_wait_is_told_that_recognition_is_needed(name):
    with pytest.raises(NeedsRecognition):
        reading(name, recognise=False)


def test_without_tesseract_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(Unavailable, match="apt install tesseract-ocr"):
        reading("scan.pdf")


def huge_picture():
    saved = io.BytesIO()
    Image.new("1", (10_000, 9_000)).save(saved, "PNG", compress_level=1)
    return saved.getvalue()


def far_corner(sheet):
    return sheet.replace(b'r="B5"', b'r="XFD1048576"')


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "it is empty"),
        (lambda: b"\xef\xbb\xbf \r\n", "it holds no text"),
        (lambda: b"<html><script>start()</script></html>", "it holds no text"),
        (lambda: FILES["locked.pdf"], "it is encrypted"),
        (lambda: FILES["locked.docx"], "it is encrypted"),
        (lambda: FILES["printed.pdf"][:-2000], "it is truncated"),
        (lambda: FILES["handbook.docx"][:-200], "it is truncated"),
        (lambda: FILES["stock.xlsx"][:3000], "it is truncated"),
        (lambda: FILES["notice.png"][:3000], "it is truncated"),
        (lambda: FILES["speech.ogg"][:6000], "it is truncated"),
        (lambda: FILES["letter.eml"][:-30], "it is truncated"),
        (lambda: FILES["talk.srt"][:75], "line 6 has a broken timestamp"),
        (lambda: FILES["stock.csv"] + b'Topaz,3,,"Sour', "a quote in row 5 is never closed"),
        (lambda: "Zoë\nZoë".encode("cp1252"), "line 1 is not in the UTF-8 encoding"),
        (lambda: b"\x7fELF\2\1\1\0", "its format is not supported"),
        (lambda: b"\x1f\x8b\x08\0", "it is an archive"),
        (lambda: rb"{\rtf1 Hello}", "RTF is not supported"),
        (huge_picture, "it expands to over 80,000,000 pixels"),
        (lambda: repacked("stock.xlsx", "xl/worksheets/sheet1.xml", far_corner), "a sheet expands"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(make, cause):
    with pytest.raises(InvalidInput, match=f"^Cannot read inbox/report: {cause}"):
        reading(make(), "inbox/report", recognise=False)


def test_an_archive_that_expands_too_far_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(detection, "MAX_XML_BYTES", 1 << 20)
    padded = repacked("handbook.docx", "word/document.xml", lambda xml: xml + b" " * (2 << 20))

    with pytest.raises(InvalidInput, match=r"big\.docx: it expands to 2 MiB; the limit is 1 MiB"):
        reading(padded, "big.docx")


def test_a_server_reads_the_same_in_another_process(monkeypatch):
    files = [FILES[name] for name in ("handbook.pdf", "handbook.docx", "stock.xlsx", "scan.pdf")]
    expected = [reading(each) for each in files]
    monkeypatch.setattr(children, "serving", threading.Event())
    children.serving.set()
    monkeypatch.setattr("hitherto.language.readers.files._read_bytes", None)

    assert [reading(each) for each in files] == expected
    with pytest.raises(NeedsRecognition):
        reading(files[-1], recognise=False)
    with pytest.raises(InvalidInput, match="Cannot read file: it is truncated"):
        reading(files[-1][:2000])


def test_a_parser_that_crashes_or_swells_or_is_stopped_ends_only_its_process():
    with pytest.raises(InvalidInput, match=r"crashed \(exit status 70\)$"):
        in_child(partial(os._exit, 70), is_capped=True)
    with pytest.raises(Unavailable, match="Try again"):
        in_child(partial(signal.raise_signal, signal.SIGTERM), is_capped=True)
    if sys.platform == "linux":
        with pytest.raises(InvalidInput, match="memory"):
            in_child(partial(bytes, 5 << 30), is_capped=True)


def test_chunks_lose_no_word_and_an_insertion_changes_only_its_neighbours():
    blocks = [Block(f"Row {n} has {n * 7} trees, and was planted in spring.") for n in range(400)]
    blocks += [Block("word " * 700 + "x" * 2000)]
    before = [chunk.body.text for chunk in chunks(blocks)]
    after = [chunk.body.text for chunk in chunks([*blocks[:9], Block("New."), *blocks[9:]])]

    assert "".join("".join(before).split()) == "".join("".join(b.text for b in blocks).split())
    assert max(map(len, before)) <= MAX_CHARS
    assert len(before) > 30
    assert 1 <= len(set(after) - set(before)) <= 3
