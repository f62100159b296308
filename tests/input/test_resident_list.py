import csv
import io
import zipfile
from contextlib import suppress
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from care.residents.resident_list import Listed, read_resident_list
from tests.support import error_line, json_lines, reidweb

names = st.from_regex(r"[A-ZÉ][a-zéëñ]{1,8}(,? [A-Z]['\"]?[a-zü;-]{1,8}){1,2}", fullmatch=True)
residents = st.lists(
    st.builds(Listed, names, st.sampled_from(["", "4", "007", "2B"])),
    min_size=1,
    max_size=6,
    unique_by=lambda each: each.key,
)


@st.composite
def tables(draw):
    everyone, order = draw(residents), draw(st.permutations(range(3)))
    heading = [
        draw(st.sampled_from(words)) for words in (["Name", " NAME ", "Resident's name"], ["room", "Room No."], ["GP"])
    ]
    rows = [[row[place] for place in order] for row in [heading, *([each.name, each.room, "x"] for each in everyone)]]
    rows.insert(draw(st.integers(0, len(rows))), draw(st.sampled_from([[], ["", "", ""]])))
    return everyone, [["Residents"], []] * draw(st.booleans()) + rows


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_list_reads_the_same_however_it_is_saved(table, separator, encoding, ending):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(table[1])
    assert read_resident_list(text.getvalue().encode(encoding)) == table[0]


@given(tables())
def test_a_workbook_reads_the_same(table):
    assert read_resident_list(workbook(table[1])) == table[0]


@given(st.binary(max_size=60), st.sampled_from([b"", b"Name,Room\n", b"PK\x03\x04", b"\xff\xfe"]))
def test_noise_gives_a_message_or_printable_names(noise, start):
    with suppress(UserError):
        assert all(each.name and "\0" not in each.name + each.room for each in read_resident_list(start + noise))


def test_first_names_and_surnames_are_joined():
    assert read_resident_list(workbook([["Surname", "Forename", "Room"], ["Hill", "Mary", 4.0]])) == [
        Listed("Mary Hill", "4")
    ]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"Ada,1\nBert,2\n", "heading"),
        (b"Name,Room\nHill, Mary,4\n", "Row 2: it has more cells"),
        (b'Name,Room\n"Ada,1\nBert,2\n', "quotation"),
        (b"Name,Room\nAda,1\nada,1\n", "Row 3: the same name and room as row 2"),
        (b"Name\n" + b"A\n" * 20_001, "limit of 20,000 rows"),
        (workbook([["Name", "Room"], ["Ada", date(2027, 1, 2)]]), "Row 2: .* date"),
    ],
    ids=range(6),
)
def test_what_is_ambiguous_or_too_large_says_why(data, why):
    with pytest.raises(UserError, match=why):
        read_resident_list(data)


def test_a_workbook_that_unzips_to_too_much_is_not_read():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(40 << 20))
    with pytest.raises(UserError, match="unzipped"):
        read_resident_list(file.getvalue())


def test_the_command_checks_a_file_with_no_site(tmp_path):
    (file := tmp_path / "list.csv").write_text("Name;Room\nZoë;4\n")
    assert json_lines(reidweb("import-residents", file, "--check")) == [{"name": "Zoë", "room": "4"}]
    assert "not running" in error_line(reidweb("import-residents", file, env={"REIDWEB_DATA": str(tmp_path)}))
