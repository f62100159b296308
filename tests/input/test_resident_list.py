import csv
import io
import tracemalloc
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


def workbook(rows, **styles):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, style in styles.items():
        book.active[cell].number_format = style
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
        for each in read_resident_list(start + noise):
            assert each.name or each.left_out
            assert "\0" not in each.name + each.room


def test_first_names_and_surnames_are_joined():
    assert read_resident_list(workbook([["Surname", "Forename", "Room"], ["Hill", "Mary", 4.0]])) == [
        Listed("Mary Hill", "4")
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Full name,Surname\nMary Hill,Hill", "Mary Hill"),
        ("Full name,Surname\nMary Hill,Hill-Smith", "Mary Hill"),
        ("Full name,First name,Surname\nMary Hill,,Hill", "Mary Hill"),
        ("Name,Surname\nMary Hill,HILL", "Mary Hill"),
        ("Name,Surname\nMary Ann,Hill", "Mary Ann Hill"),
        ("Name,Surname\nMorgan,Morgan", "Morgan Morgan"),
        ("Name,First name\nHill,Mary", "Mary Hill"),
        ("Name,First name\nMary Hill,Mary", "Mary Hill"),
    ],
)
def test_each_part_of_a_name_comes_once(text, name):
    assert read_resident_list(text.encode()) == [Listed(name, "")]


@pytest.mark.parametrize(
    "row",
    [
        *("Vacant,2", "EMPTY,2", "(vacant),2", "Vacant - from 3 May,2", "Empty room,", "-,2", "N/A,2"),
        *(",2", ",,note"),
        *("Ground floor", "FIRST FLOOR:", "Bluebell Unit,", "East Wing (12 beds)", "Floor 2", ",Ground floor"),
        *(
            "Printed on 3 May, 2027, 09:00",
            "Last updated 3/5/27",
            "Page 1 of 2",
            "Total,12",
            "12,Total",
            "12 residents",
        ),
    ],
)
def test_a_row_that_is_nobody_is_left_out(row):
    assert [bool(each.left_out) for each in read_resident_list(f"Name,Room\nAda,1\n{row}\n".encode())] == [False, True]


def test_people_with_such_names_are_kept():
    rows = ["Mary Ward,", "Jim Page,", "Li Wing,3", '"Free, Mary",4', "Na Li,5", "Tom Free,", "Floor de Vries,", "Xi,6"]
    assert [each.left_out for each in read_resident_list("\n".join(["Name,Room", *rows]).encode())] == [""] * len(rows)


@pytest.mark.parametrize("heading", ["Room/Bed", "Room / bed no.", "Room & Bed", "Bed", "Bedroom #", "Room,Bed"])
def test_the_room_is_found_under_its_usual_headings(heading):
    assert read_resident_list(f"Name,{heading}\nAda,1.10".encode()) == [Listed("Ada", "1.10")]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (1.1, "0.00", "1.10"),
        (1.1, "General", "1.1"),
        (10, "General", "10"),
        (10, "0", "10"),
        (7, "000", "007"),
        (2, "0.00_);(0.00)", "2.00"),
        (1.1, "#,##0.00", "1.10"),
        (4, '"Flat "0', "Flat 4"),
        (4, r"\G00", "G04"),
        (1.1, "@", "1.1"),
    ],
)
def test_a_number_is_read_as_the_sheet_shows_it(value, style, shown):
    assert read_resident_list(workbook([["Name", "Room"], ["Ada", value]], B2=style)) == [Listed("Ada", shown)]


@pytest.mark.parametrize(
    ("given", "read"), [("4.0 12.0", "4 12"), ("1.0 1.1 1.10", "1.0 1.1 1.10"), ("\uff11\uff12 007", "12 007")]
)
def test_rooms_in_a_csv_stay_as_typed_unless_a_program_has_spelled_them_oddly(given, read):
    text = "Name,Room\n" + "".join(f"Ada,{room}\n" for room in given.split())
    assert [each.room for each in read_resident_list(text.encode())] == read.split()


def test_formatting_far_below_a_list_is_not_rows():
    assert read_resident_list(workbook([["Name"], ["Ada"]], A30000="0.00")) == [Listed("Ada", "")]


@pytest.mark.parametrize(
    ("part", "after", "element", "times", "why"),
    [
        ("xl/worksheets/sheet1.xml", b'<row r="2">', b"<c/>", 7_000_000, "200,000 cells"),
        ("xl/worksheets/sheet1.xml", b"<sheetData>", b"<row/>", 1_000_000, "200,000 cells"),
        ("xl/styles.xml", b'<cellStyleXfs count="1">', b"<xf/>", 1_000_000, "styles"),
        ("xl/workbook.xml", b"<sheets>", b"<sheet/>", 60, "50 sheets"),
    ],
    ids=["cells", "rows", "styles", "sheets"],
)
def test_a_small_workbook_of_millions_of_things_is_refused_before_they_are_built(part, after, element, times, why):
    plain = zipfile.ZipFile(io.BytesIO(workbook([["Name"], ["Ada"]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as swollen:
        for name in plain.namelist():
            swollen.writestr(name, plain.read(name).replace(after, after + element * times * (name == part)))
    tracemalloc.start()
    with pytest.raises(UserError, match=why):
        read_resident_list(file.getvalue())
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 150 << 20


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
    (file := tmp_path / "list.csv").write_text("Name;Room\nZoë;4\nVacant;5\n")
    checked = reidweb("import-residents", file, "--check")
    assert json_lines(checked) == [{"name": "Zoë", "room": "4"}]
    assert "Row 3 (Vacant): Left out" in checked.stderr
    assert "not running" in error_line(reidweb("import-residents", file, env={"REIDWEB_DATA": str(tmp_path)}))


def test_a_hidden_row_is_left_out_and_can_still_be_ticked():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.row_dimensions[3].hidden = True  # on a sheet that is not the list
    sheet = book.create_sheet()
    for row in (["Name", "Room"], [], ["Ada", 1], ["Ada", 1], ["Bea", 2]):
        sheet.append(row)
    sheet.row_dimensions[4].hidden = sheet.row_dimensions[5].hidden = True
    book.save(file)
    hidden = [Listed("Ada", "1", "a hidden row"), Listed("Bea", "2", "a hidden row")]
    assert read_resident_list(file.getvalue()) == [Listed("Ada", "1"), *hidden]
