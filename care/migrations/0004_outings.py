import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

# Someone who is away counts as gone already, so their outing covers no exit. One that is over is stored as ended.
AWAY_TO_OUTINGS = """
INSERT INTO care_outing (resident_id, companion, place, signed_out_at, leave_by, still_out_at, due_at, ended_at)
SELECT id, '', '', since, since, since, away_until, CASE WHEN away_until <= now() THEN away_until END
FROM (SELECT id, away_until, least(away_until, now()) AS since FROM care_resident WHERE away_until IS NOT NULL) away
"""
NOT_EXPECTED_WHILE_AWAY = "UPDATE care_resident SET expected_since = greatest(expected_since, least(away_until, now())) WHERE away_until IS NOT NULL"


class Migration(migrations.Migration):
    dependencies = [
        ("care", "0003_register"),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="door",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="keypads",
                to="care.door",
            ),
        ),
        migrations.AddField(
            model_name="channel",
            name="chime",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="A webhook or MQTT is then also told when a resident lingers at a door.",
                verbose_name="also for a chime",
            ),
        ),
        migrations.AddField(
            model_name="door",
            name="garden_minutes",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Only for a door to a closed garden: going out then starts a timer. Leave it empty for any other.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(240)],
                verbose_name="minutes allowed in the garden",
            ),
        ),
        # In two steps, so that those who are stored already are left with none.
        migrations.AddField(model_name="resident", name="added_at", field=models.DateTimeField(null=True)),
        migrations.AlterField(
            model_name="resident",
            name="added_at",
            field=models.DateTimeField(default=django.utils.timezone.now, null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="seen_in",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="care.track"
            ),
        ),
        migrations.AddField(model_name="passage", name="may_be", field=models.JSONField(null=True)),
        migrations.AddField(
            model_name="passage", name="mistaken", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="passage", name="quiet", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AlterField(
            model_name="alert",
            name="kind",
            field=models.CharField(
                choices=[
                    ("exit", "Exit"),
                    ("alone", "Out alone"),
                    ("garden", "Garden"),
                    ("overdue", "Late back"),
                    ("missing", "Missing"),
                    ("unseen", "Not seen"),
                    ("fault", "System fault"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="alert",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("safe", "They are safe"),
                    ("brought_back", "They were brought back"),
                    ("went_out", "They went out with someone"),
                    ("accompanied", "Someone is with them"),
                    ("may_leave", "They may leave alone"),
                    ("missing", "They are missing"),
                    ("back", "They are back"),
                    ("extended", "They are staying out longer"),
                    ("not_a_resident", "It was not a resident"),
                    ("nobody", "Nobody left"),
                    ("reported", "It has been reported"),
                    ("seen", "They were seen again"),
                    ("cleared", "The fault cleared"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="event",
            field=models.CharField(
                choices=[
                    ("test", "Test"),
                    ("raised", "Raised"),
                    ("repeated", "Repeated"),
                    ("escalated", "Escalated"),
                    ("resolved", "Resolved"),
                    ("lingering", "Lingering"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Lingering",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("boot", models.UUIDField()),
                ("sequence", models.BigIntegerField()),
                ("at", models.DateTimeField(db_index=True)),
                ("begins_episode", models.BooleanField(default=False)),
                (
                    "door",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lingerings", to="care.door"
                    ),
                ),
                (
                    "resident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lingerings",
                        to="care.resident",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lingerings",
                        to="care.track",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="delivery",
            name="lingering",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="care.lingering"
            ),
        ),
        migrations.CreateModel(
            name="Opening",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True)),
                (
                    "door",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="openings", to="care.door"
                    ),
                ),
                (
                    "keypad",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="openings", to="care.apitoken"
                    ),
                ),
                (
                    "passage",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="care.passage"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("companion", models.CharField(blank=True, max_length=120)),
                ("place", models.CharField(blank=True, max_length=120)),
                ("signed_out_at", models.DateTimeField()),
                ("leave_by", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("left_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                ("still_out_at", models.DateTimeField(null=True)),
                (
                    "companion_passage",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="care.passage"
                    ),
                ),
                (
                    "passage",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="outing",
                        to="care.passage",
                    ),
                ),
                (
                    "resident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outings", to="care.resident"
                    ),
                ),
                (
                    "seen_in",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="care.track"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="alert",
            name="outing",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="alerts", to="care.outing"
            ),
        ),
        migrations.AddConstraint(
            model_name="lingering",
            constraint=models.UniqueConstraint(fields=("track", "boot", "sequence"), name="one_lingering"),
        ),
        migrations.AddConstraint(
            model_name="outing",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("resident",), name="one_open_outing"
            ),
        ),
        migrations.RunSQL(
            # A table with checks still pending cannot be altered.
            ["SET CONSTRAINTS ALL IMMEDIATE", AWAY_TO_OUTINGS, NOT_EXPECTED_WHILE_AWAY],
            migrations.RunSQL.noop,
        ),
        migrations.RemoveField(model_name="resident", name="away_until"),
    ]
