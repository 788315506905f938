import bz2
import csv
import gzip
import html
import io
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_eco import workers
from spacy_eco.corpus import lines, tokenizing
from spacy_eco.corpus.readers import TextOptions, read_passages
from spacy_eco.corpus.tokenizing import tokenize_corpus

TEXTS = ['The café isn\'t well-known. She said "no", twice.', "Prices rose; sales fell!"]
SENTENCES = [
    "the café is n't well - known .",
    'she said " no " , twice .',
    "prices rose ; sales fell !",
]
PLAIN = "\n".join(TEXTS) + "\n"
JSON_LINES = "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in TEXTS)
PAGE = """<!DOCTYPE html>
<html><head><style>p { color: red }</style><script>var a = 1 < 2;</script></head>
<body><!-- a note --><p><b>T</b>he caf&eacute; isn't
<a href="x.html">well-known</a>. She said &quot;no&quot;, twice.</p><ul><li>Prices rose;
sales fell!</li></ul></body></html>"""


def table(delimiter=",", header=("id", "text")):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([header, *enumerate(TEXTS)])
    return file.getvalue()


@pytest.fixture
def sentences(tmp_path):
    def read(name, content=None, cores=1, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        corpus = tokenize_corpus(path, TextOptions(**options), tmp_path, cores)
        return [line.strip() for line in corpus.sentences()]

    return read


FILES = {
    "plain.txt": PLAIN,
    "no-last-newline.txt": PLAIN.strip(),
    "windows.txt": ("\ufeff" + PLAIN.replace("\n", "\r\n\r\n")),
    "mac.txt": PLAIN.replace("\n", "\r"),
    "utf16.txt": PLAIN.encode("utf-16"),
    "spaces.txt": PLAIN.replace(" ", "\u00a0", 2).replace(" ", "\t\u3000", 2),
    "decomposed.txt": PLAIN.replace("é", "e\u0301"),
    "plain.gz": gzip.compress(PLAIN.encode()),
    "records.jsonl": JSON_LINES + "\n",
    "records.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "wiki_json": JSON_LINES,
    "array.json": json.dumps([{"text": text} for text in TEXTS], indent=2),
    "array": json.dumps([{"id": 1, "text": text} for text in TEXTS]),
    "page.html": PAGE,
    "pages.html": "".join(f"<html><body><p>{text}</p></body></html>\n" for text in TEXTS),
    "page-without-suffix": PAGE,
    "wiki_00": "".join(
        json.dumps({"id": "1", "url": "w?curid=1", "title": "t", "text": html.escape(text)}) + "\n"
        for text in TEXTS
    ),
    "json-below-blank-lines": "\n \n" + JSON_LINES,
    "wiki-below-a-blank-line": f'\n<doc id="1" url="u" title="T">\n{PLAIN}</doc>\n',
    "wiki_00.bz2": bz2.compress(
        f'<doc id="1" url="u" title="T">\n{TEXTS[0]}<br>\n</doc>\n'
        f'<doc id="2" url="u" title="a > b">\n</dl>\n{TEXTS[1]}\n</doc>\n'.encode()
    ),
    "comma.csv": table(),
    "semicolon.CSV": table(";"),
    "excel.csv": "\ufeffsep=;\r\nA title\r\n\r\n" + table(";", ("ID", " Text ")) + ";\r\n",
    "quoted.tsv": table("\t"),
    "one-column.csv": "text\n" + PLAIN,
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_sentences(sentences, name):
    assert sentences(name, FILES[name]) == SENTENCES


def test_a_named_field(sentences):
    assert (
        sentences("a.jsonl", JSON_LINES.replace('"text"', '"body"'), text_field="body") == SENTENCES
    )
    assert sentences("export", table(header=("id", "body")), text_field="body") == SENTENCES
    assert sentences("b.txt", table(), format="csv") == SENTENCES


def test_a_folder_may_mix_formats(sentences, tmp_path):
    (tmp_path / "corpus" / "more").mkdir(parents=True)
    (tmp_path / "corpus" / "a.txt").write_text("First one.")
    (tmp_path / "corpus" / "empty.csv").touch()
    (tmp_path / "corpus" / "more" / "b.csv").write_bytes(table().encode())
    assert sentences("corpus") == ["first one .", *SENTENCES]


def test_fields_may_hold_line_breaks_bare_quotes_and_odd_characters(sentences):
    assert sentences("a.csv", 'text,id\n"One\nTwo, too",1\n') == ["one", "two , too"]
    bare = 'id\ttext\n1\t"Open quote\n2\tA "b" c\n3\t"Hi" he said\n4\t"Last\n'
    assert sentences("a.tsv", bare) == ['" open quote', 'a " b " c', '" hi " he said', '" last']
    assert sentences("a.jsonl", '{"text": "a\\u0000b \\ud83d c"}') == ["a b c"]
    assert sentences("long.csv", "id,text\n1," + "word " * 30_000, tokenized=True)[-1].endswith("d")


def test_two_stray_quotes_do_not_join_the_rows_between_them(sentences):
    stray = 'id\ttext\tby\n1\t"Open\tann\n2\tMiddle\tbo\n3\tSize 5"\tcy\n'
    assert sentences("a.tsv", stray) == ['" open', "middle", 'size 5 "']
    assert sentences("b.tsv", 'id\ttext\n1\t"One\nTwo"\n') == ["one", "two"]


def test_records_without_text_are_counted(sentences, caplog):
    empty = '{"id": 0}\n{"text": null}\n{"text": NaN}\n'
    assert sentences("a.jsonl", empty + JSON_LINES) == SENTENCES
    assert "a.jsonl: skipped 3 records" in caplog.text
    assert sentences("a.csv", table() + "\nA row cut short\n") == SENTENCES
    assert "a.csv: skipped 1 records" in caplog.text


def test_a_docbin_keeps_its_tokens_and_sentences(sentences, tmp_path):
    vocab = spacy.blank("en").vocab
    words = ["New York", "isn't", "\n", "far", ".", "Go"]
    marked = Doc(vocab, words, sent_starts=[True, False, False, True, False, False])
    DocBin(docs=[marked, Doc(vocab, []), Doc(vocab, words)]).to_disk(tmp_path / "a.spacy")
    assert sentences("a.spacy") == ["new york isn't", "far . go", "new york isn't far .", "go"]


def test_hard_wrapped_sentences_are_joined(sentences):
    first = "It was the best of times, it was the worst of times, it was the age of"
    assert len(sentences("a.txt", f"{first}\nwisdom, and so on.\n\nA heading\nand a list\n")) == 3
    assert len(sentences("b.txt", f"{first.lower()}\nanother lower-cased message\n")) == 2


def test_case_language_and_ready_tokens(sentences):
    assert sentences("a.txt", "Don't Go.", lower=False) == ["Do n't Go ."]
    assert sentences("a.txt", "Das gibt's z.B. hier.", lang="de") == ["das gibt's z.b. hier ."]
    assert sentences("a.txt", "我来。你去。", lang="zh") == ["我 来 。", "你 去 。"]
    assert sentences("a.txt", "Don't Go. Stay", tokenized=True) == ["don't go. stay"]
    assert sentences("a.txt", "café".encode("cp1252"), encoding="cp1252") == ["café"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9", {}, r"a\.txt, line 2.*encoding"),
        ("a.txt", " \n\n", {}, "no text"),
        ("a.txt", PLAIN, {"lang": "klingon"}, "no language 'klingon'"),
        ("a.txt", PLAIN, {"lang": "punctuation"}, "no language 'punctuation'"),
        ("a.txt", PLAIN, {"text_field": "body"}, "`format`"),
        ("a.jsonl", JSON_LINES, {"text_field": "body"}, "It has 'id', 'text'.*`text_field`"),
        ("a.jsonl", JSON_LINES + '{"text": "cut', {}, "line 3: this is not JSON Lines"),
        ("a.jsonl", "\n\nwords\n", {}, "line 3: this is not JSON Lines"),
        ("a.jsonl", '{"text": 3}', {}, "line 1: 'text' holds a"),
        ("a.csv", table(";", ("id", "body")), {}, "It has 'id', 'body'.*`text_field`"),
        ("a.csv", "id,text\n1,fine\n2,bare, comma\n", {}, "line 3: it has 3 fields"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,"open\n3,next\n', {}, "line 4: this is not CSV"),
        ("a.csv", "type,body\ntext,Hello\ntext,Bye\n", {}, "It has 'type', 'body'"),
        ("a.spacy", b"not a DocBin", {}, "DocBin"),
    ],
)
def test_bad_input_names_the_cause(sentences, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        sentences(name, content, **options)


def test_an_oversized_record_is_refused(sentences, monkeypatch):
    monkeypatch.setattr("gensim_eco.files.lines.MAX_ROW_LENGTH", 20)
    with pytest.raises(ValueError, match="plain text"):
        sentences("a.jsonl", JSON_LINES)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab .。\n", max_size=200))
def test_pieces_are_bounded_and_lose_nothing(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "PIECE_LENGTH", 12)
        pieces = list(lines.read_pieces(io.StringIO(text)))
    assert "".join(pieces) == text
    assert all(len(piece) <= 12 and "\n" not in piece[:-1] for piece in pieces)
    if "。" not in text and all(len(word) < 12 for word in text.split()):
        assert [word for piece in pieces for word in piece.split()] == text.split()


def test_a_line_of_100_mb_is_read_in_little_memory(tmp_path):
    with (tmp_path / "line").open("w") as file:
        file.writelines(["three plain words and one end. " * 3226] * 1000)
    tracemalloc.start()
    ends = sum(piece.count("end.") for piece in read_passages(tmp_path / "line", TextOptions()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ends == 3_226_000 and peak < 1_000_000


def test_a_long_run_without_spaces_loses_no_characters(sentences):
    run = "!" * 400 + "abc123" * 2000
    assert "".join(sentences("a.txt", run)).replace(" ", "") == run


def test_several_processes_give_the_same_file(sentences, monkeypatch):
    monkeypatch.setattr(tokenizing, "_BATCH_CHARACTERS", 50)
    text = "".join(f"Line {number} isn't long.\n" for number in range(200))
    expected = [f"line {n} isn't long ." for n in range(200)]
    assert sentences("a.txt", text, cores=2, lang="ru") == expected


@pytest.mark.parametrize("cores", [1, 2])
def test_batches_are_read_only_as_they_are_needed(cores, monkeypatch):
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda count, *_: ThreadPoolExecutor(count))
    batches = iter(range(1000))
    results = workers.map_in_order(str, batches, cores)
    assert [next(results) for _ in range(100)] == [str(number) for number in range(100)]
    assert next(batches) < 110


def test_records_with_a_url_and_a_title_keep_their_text(sentences):
    record = {"id": "1", "url": "u", "title": "t", "text": "<br> ?a=1&copy=2"}
    assert sentences("a.jsonl", json.dumps(record), tokenized=True) == [record["text"]]


def test_a_page_is_read_without_its_scripts_and_styles(sentences, write):
    write("<a>Home</a><a>About</a>", "site/a.html")
    write("p { color: red }", "site/a.css")
    assert sentences("site") == ["home about"]


@pytest.mark.parametrize(
    ("declaration", "codec", "word"),
    [
        ("<meta charset=koi8-r>", "koi8-r", "чай"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "sjis", "茶"),
        ("<meta charset='ISO-8859-1'>", "cp1252", "cœur"),
        ("<meta charset='ISO-8859-1'>", "utf-8", "cœur"),
    ],
)
def test_a_page_may_declare_its_encoding(sentences, declaration, codec, word):
    page = f"<html><head>{declaration}</head><body>{word}</body></html>"
    assert sentences("page", page.encode(codec)) == [word]


def test_a_page_that_declares_no_true_encoding_is_refused(sentences):
    with pytest.raises(ValueError, match="not valid utf-8"):
        sentences("a.html", b"<p>caf\xe9</p>")
    with pytest.raises(ValueError, match="not valid klingon"):
        sentences("a.html", b"<meta charset=klingon><p>caf\xe9</p>")


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("tides<sup>3,4</sup>rise", "tides 3,4 rise"),
        ('tides<sup><a href="#n">[a]</a></sup>', "tides [a]"),
        ('tides<a href="#note">7</a>', "tides 7"),
        ("farm<sup>2</sup>", "farm 2"),
        ("the 21<sup>st</sup> km<sup>2</sup> of H<sub>2</sub>O", "the 21st km2 of h2o"),
    ],
)
def test_a_footnote_mark_is_no_part_of_its_word(sentences, markup, words):
    assert sentences("a.html", f"<p>{markup}</p>", tokenized=True) == [words]


def test_zstd_may_start_with_a_frame_to_skip(sentences):
    skipped = b"\x5a\x2a\x4d\x18\x02\0\0\0hi"
    assert sentences("a.txt.zst", skipped + zstd.compress(PLAIN.encode())) == SENTENCES
