"""Every address, with who may use it."""

from typing import Any

from channels.sessions import CookieMiddleware
from django.urls import path, re_path

from frontend.access import any_login, anyone, carers, installers, managers
from frontend.api import description, endpoints, keypad
from frontend.consumers import IngestConsumer, NoSuchSocket, PageConsumer
from frontend.views import (
    alerts,
    audit,
    board,
    camera_setup,
    cameras,
    channels,
    doors,
    duty,
    enrolment,
    health,
    history,
    holds,
    logins,
    managing,
    outings,
    resident,
    residents,
    sightings,
)

urlpatterns = [
    path("login/", anyone(logins.log_in), name="login"),
    path("set-up/", anyone(logins.set_up), name="set_up"),
    path("health/", anyone(health.health_endpoint), name="health_endpoint"),
    path("phone/", anyone(duty.add_a_phone), name="phone"),
    path("authority.crt", anyone(duty.authority_certificate), name="authority"),
    path("service-worker.js", anyone(duty.service_worker), name="service_worker"),
    path("acknowledge/<uuid:key>/", anyone(duty.phone_acknowledges), name="acknowledge"),
    path("api/", anyone(description.openapi_page), name="api"),
    path("api/openapi.json", anyone(description.openapi_json), name="openapi"),
    path("api/v1/openings/", anyone(keypad.report), name="api_opening"),  # It checks a token itself.
    path("api/v1/<slug:name>/", anyone(endpoints.call), name="api_call"),  # It checks a token itself.
    path("", any_login(board.board), name="board"),
    path("notices/", any_login(board.notices), name="notices"),
    path("duty/", any_login(duty.duty_page), name="duty"),
    path("logout/", any_login(logins.log_out), name="logout"),
    path("password/", any_login(logins.own_password), name="password"),
    path("rooms/", carers(board.rooms), name="rooms"),
    path("alerts/", carers(alerts.alert_list), name="alerts"),
    path("alerts/<int:pk>/", carers(alerts.alert_page), name="alert"),
    path("alerts/<int:pk>/act/", carers(alerts.act), name="act_on_alert"),
    path("outings/<int:pk>/", carers(outings.answer), name="is_back"),
    path("arrivals/<int:pk>/", carers(doors.who_came_in), name="who_came_in"),
    path("timers/<int:pk>/", carers(doors.garden_timer), name="garden_timer"),
    path("duty/desk/", carers(duty.desk_can_sound), name="desk"),
    path("history/", carers(history.history), name="history"),
    path("sightings/<uuid:pk>/", carers(sightings.sighting), name="sighting"),
    path("sightings/<uuid:pk>/correct/", carers(sightings.correct), name="correct"),
    path("sightings/<uuid:pk>/picture.png", carers(sightings.track_picture), name="track_picture"),
    path("looks/<int:pk>.png", carers(sightings.look_picture), name="look_picture"),
    path("residents/<int:pk>/", carers(resident.resident_page), name="resident"),
    path("residents/<int:pk>/seen/", carers(resident.seen_just_now), name="seen"),
    path("residents/<int:pk>/away/", carers(outings.sign_out), name="away"),
    path("residents/<int:pk>/snooze/", carers(resident.snooze), name="snooze"),
    path("residents/<int:pk>/find/", carers(resident.find), name="find"),
    path("residents/<int:pk>/sheet/", carers(resident.missing_person_sheet), name="sheet"),
    path("residents/<int:pk>/photograph.jpg", carers(resident.photograph), name="photograph"),
    path("cameras/", installers(cameras.camera_list), name="cameras"),
    path("cameras/add/", installers(camera_setup.add), name="add_camera"),
    path("cameras/<int:pk>/set-up/", installers(camera_setup.set_up), name="camera_setup"),
    path("cameras/<int:pk>/token/", installers(camera_setup.new_token), name="camera_token"),
    path("cameras/<int:pk>/remove/", installers(camera_setup.remove), name="remove_camera"),
    path("exits/<int:pk>/", installers(camera_setup.edit_exit), name="exit"),
    path("manage/channels/", installers(channels.channels), name="channels"),
    path("manage/channels/<int:pk>/", installers(channels.send_test), name="channel"),
    path("manage/channels/<int:pk>/edit/", installers(channels.edit), name="edit_channel"),
    path("manage/channels/<int:pk>/remove/", installers(channels.remove), name="remove_channel"),
    path("alerts/<int:pk>/walk/", installers(alerts.own_walk), name="own_walk"),
    path("system/", installers(health.health_page), name="health"),
    path("cameras/<int:pk>/", managers(cameras.camera_page), name="camera"),
    path("cameras/<int:pk>/colour/", managers(cameras.set_colour), name="camera_colour"),
    path("history.csv", managers(history.history_csv), name="history_csv"),
    path("residents/", managers(residents.resident_list), name="residents"),
    path("residents/add/", managers(residents.add), name="add_resident"),
    path("residents/import/", managers(residents.import_residents), name="import_residents"),
    path("residents/<int:pk>/edit/", managers(residents.edit), name="edit_resident"),
    path("residents/<int:pk>/staff/", managers(residents.make_staff), name="make_staff"),
    path("residents/<int:pk>/not-staff/", managers(residents.make_resident), name="make_resident"),
    path("residents/<int:pk>/export/", managers(residents.export), name="export_resident"),
    path("residents/<int:pk>/erase/", managers(residents.erase), name="erase_resident"),
    path("residents/<int:pk>/enrol/", managers(enrolment.start), name="enrol"),
    path("residents/<int:pk>/enrol/<int:camera>/", managers(enrolment.guide), name="guide"),
    path("residents/<int:pk>/enrol/recording/", managers(enrolment.from_recording), name="enrol_recording"),
    path("enrolments/<int:pk>.png", managers(enrolment.picture), name="enrolment_picture"),
    path("enrolments/<int:pk>/remove/", managers(enrolment.remove), name="remove_enrolment"),
    path("sightings/<uuid:pk>/enrol/", managers(enrolment.from_sighting), name="enrol_sighting"),
    path("sightings/<uuid:pk>/me/", managers(enrolment.this_is_me), name="this_is_me"),
    path("manage/", managers(managing.manage), name="manage"),
    path("manage/settings/", managers(managing.site_settings), name="settings"),
    path("manage/holds/", managers(holds.holds), name="holds"),
    path("manage/holds/<int:pk>/", managers(holds.release_hold), name="release_hold"),
    path("manage/tokens/", managers(managing.api_tokens), name="api_tokens"),
    path("manage/tokens/<int:pk>/", managers(managing.revoke_api_token), name="revoke_api_token"),
    path("manage/audit/", managers(audit.audit_trail), name="audit"),
    path("manage/audit.csv", managers(audit.audit_csv), name="audit_csv"),
    path("manage/users/", managers(logins.users), name="users"),
    path("manage/users/<int:pk>/", managers(logins.edit_user), name="edit_user"),
    path("manage/users/<int:pk>/password/", managers(logins.user_password), name="user_password"),
]

_page: Any = CookieMiddleware(PageConsumer.as_asgi())
_ingest: Any = IngestConsumer.as_asgi()
_refuse: Any = NoSuchSocket.as_asgi()

socket_patterns: list[Any] = [
    path("live/", _page),
    path("live/cameras/<int:camera>/", _page),
    path("ingest/", _ingest),
    re_path("", _refuse),
]
