from django.db import migrations, models

# An alert has its door's name as it was. For the rest, the name as it is now is the best that is known.
FILL = [
    "UPDATE care_passage p SET door_name = d.name FROM care_door d WHERE d.id = p.door_id",
    "UPDATE care_passage p SET door_name = left(a.subject, 80) FROM care_alert a WHERE a.id = p.alert_id",
    "UPDATE care_lingering l SET door_name = d.name FROM care_door d WHERE d.id = l.door_id",
]


class Migration(migrations.Migration):
    dependencies = [("care", "0010_erasures")]

    operations = [
        migrations.AddField("lingering", "door_name", models.CharField(db_default="", max_length=80)),
        migrations.AddField("passage", "door_name", models.CharField(db_default="", max_length=80)),
        migrations.AlterField(
            "opening",
            "keypad",
            models.ForeignKey(null=True, on_delete=models.SET_NULL, related_name="openings", to="care.apitoken"),
        ),
        migrations.RunSQL(["SET CONSTRAINTS ALL IMMEDIATE", *FILL], migrations.RunSQL.noop),
    ]
