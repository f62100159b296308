import re

from django.core.files.uploadedfile import SimpleUploadedFile

from care.models import AuditEntry, Resident

URL = "/residents/import/"


def preview(client, text):
    return client.post(URL, {"file": SimpleUploadedFile("list.csv", text.encode())}).text


def confirm(client, page, *toggled):
    boxes = re.findall(r'name="add" value="([^"]*)"( checked)?> ([^<]*)', page)
    ticked = [value for value, checked, name in boxes if bool(checked) != (name in toggled)]
    return client.post(URL, {"confirm": "", "add": ticked}, follow=True).text


def names():
    return list(Resident.objects.values_list("name", flat=True))


def test_nothing_is_added_until_the_preview_is_confirmed_and_then_only_once(client, manager):
    text = "Name;Room\nZoë O'Neil;4\nMary Hill;5\nMary Hill;6\n"
    page = preview(client, text)
    assert "3 new residents are ticked" in page
    assert not Resident.objects.exists()

    assert "Added 3 residents" in confirm(client, page)
    assert "already here" in confirm(client, page)
    assert "0 new residents" in preview(client, text.upper().replace("'", "\u2019"))
    assert Resident.objects.count() == 3


def test_each_of_two_previews_adds_its_own_file(client, manager):
    first = preview(client, "Name\nAda\n")
    preview(client, "Name\nBert\nCyril\n")

    assert "Added 1 resident." in confirm(client, first)
    assert names() == ["Ada"]
    assert AuditEntry.objects.filter(action="Imported 1 resident").exists()


def test_rows_that_are_nobody_are_unticked_and_any_row_can_be_changed(client, manager):
    page = preview(client, "Name,Room\nGround floor,\nAda,1\nVacant,2\n,3\nBert,4\nLi Wing,\nPrinted on 3 May\n")
    assert "4 rows are left out" in page
    confirm(client, page, "Bert", "Li Wing")
    assert names() == ["Ada", "Li Wing"]


def test_a_list_longer_than_the_preview_is_added_whole(client, manager):
    confirm(client, preview(client, "Name,Room\n" + "".join(f"Ada Hill,{room}\n" for room in range(1200))))
    assert Resident.objects.count() == 1200


def test_a_bad_row_is_named_and_nothing_is_half_imported(client, manager):
    assert "Row 3: “#REF!” is not a name" in preview(client, "Name,Room\nAda,1\n#REF!,2\n")
    assert "no longer be used" in client.post(URL, {"confirm": "", "add": "Ada"}, follow=True).text
    assert not Resident.objects.exists()


def test_someone_who_has_moved_room_is_not_added_twice(client, manager):
    Resident.objects.create(name="Ada", room="1")
    page = preview(client, "Name,Room\nAda,2\n")
    assert "this name is here with another bedroom" in page
    assert "Nobody was ticked" in confirm(client, page)
