from care.demo import prepare_demo
from care.models import Alert, Track


def test_the_demo_keeps_its_history_for_as_long_as_its_cameras_stay_the_same(box, settings):
    settings.DEMO = True
    box.sees_leave(box.sees(), worker=False)

    prepare_demo(["Hall"], "demo", "a password")
    assert (Alert.objects.count(), Track.objects.count()) == (1, 1)

    prepare_demo(["Lounge"], "demo", "a password")
    assert (Alert.objects.count(), Track.objects.count()) == (0, 0)
