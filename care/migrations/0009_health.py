from django.db import migrations, models

FILL = [
    "UPDATE care_camera SET heard_under = token_hash WHERE heard_at IS NOT NULL",
    r"UPDATE care_camera SET name = regexp_replace(name, ' \(removed \d+\)$', ''), colour_pictures = false WHERE retired",
    """UPDATE care_look SET photo = NULL WHERE photo IS NOT NULL
    AND track_id IN (SELECT t.id FROM care_track t JOIN care_camera c ON c.id = t.camera_id WHERE c.retired)""",
    # Names and rooms as they are now are the best that is known of what they were.
    "UPDATE care_gap g SET camera_name = c.name, room = c.room FROM care_camera c WHERE c.id = g.camera_id",
    """UPDATE care_camera c SET room = (
        SELECT room FROM care_camera WHERE lower(room) = lower(c.room) AND NOT retired ORDER BY id LIMIT 1
    ) WHERE NOT retired""",
]


class Migration(migrations.Migration):
    dependencies = [("care", "0008_deliveries")]

    operations = [
        migrations.AddField("boot", "damaged", models.BigIntegerField(db_default=0, default=0)),
        migrations.AddField("camera", "heard_from", models.UUIDField(blank=True, null=True)),
        migrations.AddField(
            "camera", "heard_under", models.CharField(blank=True, db_default="", default="", max_length=64)
        ),
        migrations.AddField("camera", "old_box", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("camera", "stalled", models.BooleanField(db_default=False, default=False)),
        migrations.AlterField("camera", "name", models.CharField(max_length=80)),
        migrations.AddConstraint(
            "camera",
            models.UniqueConstraint(condition=models.Q(retired=False), fields=("name",), name="one_camera_a_name"),
        ),
        migrations.AddField("door", "changed_at", models.DateTimeField(null=True)),
        migrations.AddField("door", "retired", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("gap", "camera_name", models.CharField(default="", max_length=80), preserve_default=False),
        migrations.AddField("gap", "room", models.CharField(default="", max_length=80), preserve_default=False),
        migrations.AddField("site", "heartbeat_at", models.DateTimeField(null=True)),
        migrations.AddField("site", "web_at", models.DateTimeField(null=True)),
        migrations.AlterField(
            "site",
            "heartbeat_url",
            models.URLField(
                blank=True,
                help_text="Fetched every minute while an exit would be seen and told, so that a service can say if that"
                " stops.",
                max_length=500,
                verbose_name="outside heartbeat address",
            ),
        ),
        *(migrations.RunSQL(statement, migrations.RunSQL.noop) for statement in FILL),
    ]
