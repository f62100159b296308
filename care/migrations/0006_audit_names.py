from django.db import migrations, models

NAMES = "UPDATE care_auditentry SET about = name FROM care_resident WHERE care_resident.id = resident_id"
# Who asked for an export, and the room that one was limited to, were typed, and may name a resident.
TYPED = """
UPDATE care_auditentry SET action = split_part(action, ', ', 1), detail = substr(action, strpos(action, ', ') + 2)
WHERE action LIKE 'Exported all that is held, %' OR action LIKE 'Exported the history, %'"""
WHOLE_MINUTE = (
    "UPDATE care_hold SET until = until + interval '59.999999 seconds' WHERE until = date_trunc('minute', until)"
)


class Migration(migrations.Migration):
    dependencies = [
        ("care", "0005_forms"),
    ]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="about",
            field=models.CharField(db_default="", default="", max_length=120),
        ),
        migrations.RunSQL([NAMES, TYPED, WHOLE_MINUTE], migrations.RunSQL.noop),
    ]
