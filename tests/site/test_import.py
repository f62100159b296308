from django.core.files.uploadedfile import SimpleUploadedFile

from care.models import Resident

URL = "/residents/import/"


def preview(client, text):
    return client.post(URL, {"file": SimpleUploadedFile("list.csv", text.encode())}).text


def test_nothing_is_added_until_the_preview_is_confirmed_and_then_only_once(client, manager):
    text = "Name;Room\nZoë O'Neil;4\nMary Hill;5\nMary Hill;6\n"
    assert "Add 3 residents" in preview(client, text)
    assert not Resident.objects.exists()

    client.post(URL, {"confirm": ""})
    assert "Add 0 residents" in preview(client, text.upper().replace("'", "\u2019"))
    client.post(URL, {"confirm": ""})

    assert Resident.objects.count() == 3


def test_a_bad_row_is_named_and_nothing_is_half_imported(client, manager):
    assert "Row 3: the name is missing" in preview(client, "Name,Room\nAda,1\n,2\n")
    client.post(URL, {"confirm": ""})
    assert not Resident.objects.exists()


def test_someone_who_has_moved_room_is_not_added_twice(client, manager):
    Resident.objects.create(name="Ada", room="1")
    assert "this name is here with another bedroom" in preview(client, "Name,Room\nAda,2\n")
