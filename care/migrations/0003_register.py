import django.db.models.deletion
from django.db import migrations, models

import care.models.doors


class Migration(migrations.Migration):
    dependencies = [("care", "0002_surroundings")]

    operations = [
        migrations.RenameModel("Exit", "Door"),
        migrations.RenameModel("Crossing", "Passage"),
        migrations.RenameField("alert", "exit", "door"),
        migrations.RemoveConstraint("passage", "one_crossing"),
        migrations.AddConstraint("passage", models.UniqueConstraint(fields=("track", "boot", "sequence"), name="one_passage")),
        migrations.AlterField("door", "camera", models.ForeignKey("care.camera", django.db.models.deletion.CASCADE, related_name="doors")),
        migrations.AlterField("passage", "track", models.ForeignKey("care.track", django.db.models.deletion.CASCADE, related_name="passages")),
        migrations.AlterField("passage", "alert", models.ForeignKey("care.alert", django.db.models.deletion.CASCADE, null=True, related_name="passages")),
        migrations.AlterField("passage", "alone", models.BooleanField(default=True)),
        migrations.AddField("passage", "door", models.ForeignKey("care.door", django.db.models.deletion.SET_NULL, null=True, related_name="passages")),
        migrations.AddField("passage", "way", models.CharField(choices=[("in", "In"), ("out", "Out")], default="out", max_length=3)),
        migrations.AddField("passage", "at", models.DateTimeField(null=True)),
        migrations.AddField("passage", "garden", models.BooleanField(default=False)),
        migrations.AddField("passage", "listed_in", models.BigIntegerField(db_default=care.models.doors.ThisTransaction(), db_index=True)),
        migrations.AddField("track", "occupant", models.BigIntegerField(null=True)),
        migrations.AddField("track", "word_on_all", models.BooleanField(db_default=False, default=False)),
        migrations.AddIndex("track", models.Index(fields=["occupant"], name="of_occupant", condition=models.Q(occupant__isnull=False))),
        migrations.RunSQL(
            [
                "SET CONSTRAINTS ALL IMMEDIATE",  # A table with checks still pending cannot be altered.
                "UPDATE care_passage SET at = a.at, door_id = a.door_id FROM care_alert a WHERE a.id = alert_id",
            ],
            migrations.RunSQL.noop,
        ),
        migrations.AlterField("passage", "at", models.DateTimeField(db_index=True)),
    ]  # fmt: skip
