import pytest

from care.records.mentions import Mentions, name_parts


@pytest.mark.parametrize(
    ("name", "note", "hidden"),
    [
        ("Zoë Quill", "with Zoe, then ZOË QUILL", "with X, then X"),
        ("Zoe\u0308", "with Zoë.", "with X."),
        ("Zoë", "with Zoe\u0308.", "with X."),
        ("José", "Jose\u0301's room, Joses room, Joseph", "X's room, X room, Joseph"),
        ("Søren Müller-Weiß", "Soren or Soeren or Mueller or Muller, WEISS", "X or X or X or X"),
        ("Łucja O'Brien", "Lucja or OBrien or O\u2019Brien at 3 o'clock", "X or X or X at 3 o'clock"),
        ("王芳", "和王芳一起", "和X一起"),
        ("प्रिया", "with प्रिया now", "with X now"),
        ("Ada Thorn", "Ada met Ada Thorn", "Ada met X"),
        ("A. Lee 2", "a walk at 2 in the sleet with Lee", "a walk at 2 in the sleet with X"),
        ("(.*", "(.* stays", "(.* stays"),
    ],
)
def test_another_name_is_hidden_however_it_was_typed(name, note, hidden):
    assert Mentions(name_parts([name], but=["Ada Smith"])).replaced(note, "X") == hidden
