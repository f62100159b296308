import datetime
import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import care.models.deliveries


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80, unique=True, verbose_name="which system it is for")),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Camera",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80, unique=True)),
                (
                    "room",
                    models.CharField(
                        help_text="As carers call it. Cameras that see one place share a room.", max_length=80
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                (
                    "presence_only",
                    models.BooleanField(
                        default=False, help_text="It tells that someone is there, but measures and names nobody."
                    ),
                ),
                ("colour_pictures", models.BooleanField(default=False)),
                ("masks", models.JSONField(blank=True, default=list)),
                ("simulated", models.BooleanField(default=False)),
                ("retired", models.BooleanField(default=False)),
                ("heard_at", models.DateTimeField(blank=True, null=True)),
                ("watched_at", models.DateTimeField(blank=True, null=True)),
                ("reported_fault", models.CharField(blank=True, max_length=300)),
                ("fps", models.FloatField(default=0)),
                ("floor", models.JSONField(blank=True, null=True)),
                ("view", models.JSONField(blank=True, null=True)),
            ],
            options={
                "ordering": ["room", "name"],
            },
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("apprise", "E-mail, ntfy or another service, through Apprise"),
                            ("webhook", "Signed webhook"),
                            ("mqtt", "MQTT"),
                        ],
                        default="apprise",
                        max_length=10,
                    ),
                ),
                ("url", models.CharField(max_length=1000, verbose_name="address")),
                ("secret", models.CharField(default=care.models.deliveries.new_secret, max_length=64)),
                (
                    "escalation",
                    models.BooleanField(
                        default=False,
                        help_text="It reaches the contact when nobody has claimed an alert.",
                        verbose_name="only for escalation",
                    ),
                ),
                ("error", models.CharField(blank=True, max_length=200)),
                ("failing_since", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.CharField(max_length=200)),
                ("since", models.DateTimeField(verbose_name="from")),
                ("until", models.DateTimeField(verbose_name="to")),
            ],
            options={
                "ordering": ["-since"],
            },
        ),
        migrations.CreateModel(
            name="Resident",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("room", models.CharField(blank=True, max_length=40, verbose_name="bedroom")),
                (
                    "staff",
                    models.BooleanField(
                        default=False,
                        help_text="They raise no exit alert, and no history is kept of them.",
                        verbose_name="member of staff",
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "may_leave_alone",
                    models.BooleanField(default=False, help_text="No alert if it can only be them who left."),
                ),
                (
                    "cannot_walk",
                    models.BooleanField(default=False, help_text="Someone who walks out is then never taken for them."),
                ),
                ("photograph", models.BinaryField(null=True)),
                (
                    "unseen_minutes",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Leave empty for the home's usual limit.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(2880),
                        ],
                        verbose_name="alert when not seen for this many minutes",
                    ),
                ),
                ("quiet_from", models.TimeField(default=datetime.time(20, 0), verbose_name="quiet hours start")),
                ("quiet_until", models.TimeField(default=datetime.time(8, 0), verbose_name="quiet hours end")),
                ("away_until", models.DateTimeField(blank=True, null=True)),
                ("snoozed_until", models.DateTimeField(blank=True, null=True)),
                ("expected_since", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "basis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("consent", "Their own consent"),
                            ("attorney", "Consent of an attorney or deputy"),
                            ("best_interests", "A recorded best-interests decision"),
                        ],
                        max_length=20,
                        verbose_name="authority",
                    ),
                ),
                ("given_by", models.CharField(blank=True, max_length=120)),
                ("review_on", models.DateField(blank=True, null=True)),
            ],
            options={
                "ordering": ["name", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=80, verbose_name="name of the home")),
                (
                    "contact",
                    models.CharField(
                        blank=True,
                        help_text="A name and a telephone number.",
                        max_length=120,
                        verbose_name="who to escalate to",
                    ),
                ),
                (
                    "unseen_minutes",
                    models.PositiveIntegerField(
                        default=360,
                        help_text="Quiet hours do not count. Each resident may have a limit of their own.",
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(2880),
                        ],
                        verbose_name="alert when a resident is not seen for this many minutes",
                    ),
                ),
                (
                    "stranger_minutes",
                    models.PositiveIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes to keep the measurements of people who are not residents",
                    ),
                ),
                (
                    "look_hours",
                    models.PositiveIntegerField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(72),
                        ],
                        verbose_name="hours to keep the measurements of other sightings",
                    ),
                ),
                (
                    "sighting_days",
                    models.PositiveIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(3),
                            django.core.validators.MaxValueValidator(366),
                        ],
                        verbose_name="days to keep sightings and alerts",
                    ),
                ),
                (
                    "audit_months",
                    models.PositiveIntegerField(
                        default=12,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="months to keep the audit trail",
                    ),
                ),
                (
                    "heartbeat_url",
                    models.URLField(
                        blank=True,
                        help_text="Fetched every minute while this server works, so that an outside service can tell you if it stops.",
                        max_length=500,
                        verbose_name="outside heartbeat address",
                    ),
                ),
                ("setup_code_hash", models.CharField(blank=True, max_length=64)),
                ("push_key", models.TextField(blank=True)),
                ("pulse_at", models.DateTimeField(null=True)),
                ("queue_delay_s", models.FloatField(default=0)),
                ("alarm_at", models.DateTimeField(null=True)),
                ("gallery_revision", models.UUIDField(default=uuid.uuid4)),
                ("scrub_wanted", models.BooleanField(default=False)),
                ("outfit_metric", models.BinaryField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "role",
                    models.CharField(
                        choices=[("carer", "Carer or nurse"), ("manager", "Manager"), ("installer", "Installer")],
                        default="carer",
                        max_length=10,
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(unique=True)),
                ("subscription", models.JSONField(null=True)),
                ("on_duty_until", models.DateTimeField(null=True)),
                ("reached_at", models.DateTimeField(null=True)),
                ("unanswered_since", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="devices", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="As it ends “Someone left by …”, such as “the front door”.", max_length=80
                    ),
                ),
                ("threshold", models.JSONField()),
                ("floor", models.JSONField(null=True)),
                (
                    "for_anyone",
                    models.CharField(
                        choices=[
                            ("never", "Only if it might be a resident who must not leave alone"),
                            ("night", "For anyone from 20:00 to 08:00"),
                            ("always", "For anyone, always"),
                        ],
                        default="never",
                        max_length=10,
                        verbose_name="alert",
                    ),
                ),
                ("tested_at", models.DateTimeField(null=True)),
                ("snoozed_until", models.DateTimeField(null=True)),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exits", to="care.camera"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField(db_index=True)),
                ("reason", models.CharField(max_length=300)),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="gaps", to="care.camera"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("who", models.CharField(max_length=160)),
                ("action", models.CharField(max_length=400)),
                (
                    "resident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit_entries",
                        to="care.resident",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("exit", "Exit"), ("unseen", "Not seen"), ("fault", "System fault")], max_length=10
                    ),
                ),
                ("at", models.DateTimeField()),
                ("raised_at", models.DateTimeField()),
                ("cancelled", models.BooleanField(default=False)),
                ("subject", models.CharField(max_length=500)),
                ("cause", models.CharField(blank=True, max_length=60)),
                ("harmless", models.BooleanField(default=False)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("snoozed_until", models.DateTimeField(null=True)),
                ("escalated_at", models.DateTimeField(null=True)),
                ("resolved_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("safe", "They are safe"),
                            ("not_a_resident", "It was not a resident"),
                            ("nobody", "Nobody left"),
                            ("reported", "It has been reported"),
                            ("seen", "They were seen again"),
                            ("cleared", "The fault cleared"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=1000)),
                ("announced", models.CharField(blank=True, max_length=40)),
                ("escalation_announced", models.BooleanField(default=False)),
                ("finished", models.BooleanField(default=False)),
                (
                    "claimed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("exit", models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to="care.exit")),
                (
                    "resident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="care.resident",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Template",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("learned", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("views", models.JSONField(default=dict)),
                ("height_m", models.FloatField(null=True)),
                ("looks", models.BinaryField()),
                (
                    "resident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="templates", to="care.resident"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Description",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.CharField(max_length=60)),
                ("rows", models.PositiveIntegerField()),
                ("descriptors", models.BinaryField()),
                (
                    "template",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="descriptions", to="care.template"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Track",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("room", models.CharField(max_length=80)),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
                ("ended", models.BooleanField(default=False)),
                (
                    "certainty",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("probably", "Probably"),
                            ("might_be", "Might be"),
                            ("unidentified", "Unidentified"),
                        ],
                        default="unidentified",
                        max_length=12,
                    ),
                ),
                ("ranking", models.JSONField(default=list)),
                ("similar", models.JSONField(default=list)),
                ("hidden", models.BooleanField(default=False)),
                ("evidence", models.JSONField(default=dict)),
                ("claim", models.JSONField(default=dict)),
                ("teaches", models.BooleanField(default=False)),
                ("ruled_out", models.BooleanField(default=False)),
                ("denied", models.JSONField(default=list)),
                ("visitor", models.BooleanField(default=False)),
                ("undo", models.JSONField(null=True)),
                ("needs_judging", models.BooleanField(default=False)),
                ("best_look", models.BigIntegerField(null=True)),
                ("silhouette", models.BinaryField(null=True)),
                ("top", models.CharField(blank=True, max_length=10)),
                ("bottom", models.CharField(blank=True, max_length=10)),
                ("in_company", models.BooleanField(default=False)),
                ("posture", models.CharField(blank=True, max_length=10)),
                ("wheelchair", models.BooleanField(default=False)),
                ("erased", models.BooleanField(default=False)),
                ("template", models.BinaryField(null=True)),
                ("template_rows", models.PositiveIntegerField(default=0)),
                ("template_version", models.CharField(blank=True, max_length=60)),
                ("listed_in", models.BigIntegerField(null=True)),
                (
                    "camera",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracks",
                        to="care.camera",
                    ),
                ),
                (
                    "confirmed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "resident",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tracks",
                        to="care.resident",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="template",
            name="source",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="enrolment", to="care.track"
            ),
        ),
        migrations.CreateModel(
            name="Position",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "track", "sequence", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("sequence", models.BigIntegerField()),
                ("at", models.DateTimeField(db_index=True)),
                ("across_m", models.FloatField()),
                ("ahead_m", models.FloatField()),
                (
                    "track",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="positions",
                        to="care.track",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sequence", models.BigIntegerField()),
                ("at", models.DateTimeField(db_index=True)),
                ("packed", models.BinaryField()),
                ("merit", models.FloatField()),
                ("silhouette", models.BinaryField()),
                ("top", models.CharField(blank=True, max_length=10)),
                ("bottom", models.CharField(blank=True, max_length=10)),
                ("photo", models.BinaryField(null=True)),
                ("posture", models.CharField(max_length=10)),
                ("side", models.CharField(max_length=10)),
                ("moving", models.BooleanField()),
                ("in_company", models.BooleanField()),
                ("version", models.CharField(max_length=60)),
                ("descriptor", models.BinaryField(null=True)),
                ("enrols", models.BooleanField()),
                (
                    "track",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="looks",
                        to="care.track",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Crossing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("boot", models.UUIDField()),
                ("sequence", models.BigIntegerField()),
                ("alone", models.BooleanField()),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="crossings", to="care.alert"
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="crossings", to="care.track"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(auto_now=True)),
                ("archive", models.BinaryField(null=True)),
                ("despite_likeness", models.BooleanField(default=False)),
                ("result", models.TextField(blank=True)),
                (
                    "resident",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="upload", to="care.resident"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Boot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField()),
                ("clock_offset_s", models.FloatField()),
                ("heard_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("dropped", models.BigIntegerField(default=0)),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="boots", to="care.camera"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("camera", "uuid"), name="one_boot")],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("test", "Test"),
                            ("raised", "Raised"),
                            ("repeated", "Repeated"),
                            ("escalated", "Escalated"),
                            ("resolved", "Resolved"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("try_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=200)),
                ("sent_at", models.DateTimeField(null=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="care.alert",
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="care.channel",
                    ),
                ),
                (
                    "device",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="care.device",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("try_at__isnull", False)), fields=["try_at"], name="to_deliver")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["-at"], name="alert_history"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(
                condition=models.Q(("cancelled", False), ("resolved_at", None)), fields=["at"], name="open_alerts"
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(condition=models.Q(("finished", False)), fields=["raised_at"], name="to_announce"),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cause", ""), _negated=True), fields=("cause",), name="one_alert_a_cause"
            ),
        ),
        migrations.AddConstraint(
            model_name="description",
            constraint=models.UniqueConstraint(fields=("template", "version"), name="one_description"),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(fields=["-started_at", "-id"], name="track_history"),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(fields=["room", "-started_at"], name="track_by_room"),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(fields=["certainty", "-started_at"], name="track_by_certainty"),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                condition=models.Q(("resident", None), _negated=True),
                fields=["resident", "-started_at"],
                name="resident_history",
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                condition=models.Q(("resident", None), _negated=True),
                fields=["resident", "-seen_at"],
                name="resident_last_seen",
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(condition=models.Q(("ended", False)), fields=["seen_at"], name="in_view"),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                condition=models.Q(("listed_in__isnull", False)), fields=["listed_in"], name="template_list"
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(condition=models.Q(("needs_judging", True)), fields=["id"], name="to_judge"),
        ),
        migrations.AddConstraint(
            model_name="look",
            constraint=models.UniqueConstraint(fields=("track", "sequence"), name="one_look"),
        ),
        migrations.AddConstraint(
            model_name="crossing",
            constraint=models.UniqueConstraint(fields=("track", "boot", "sequence"), name="one_crossing"),
        ),
        # These are compressed already, or will not compress, and trying costs more than storing them.
        migrations.RunSQL(
            "ALTER TABLE care_look ALTER packed SET STORAGE EXTERNAL, ALTER descriptor SET STORAGE EXTERNAL;"
            "ALTER TABLE care_track ALTER template SET STORAGE EXTERNAL;"
            "ALTER TABLE care_template ALTER looks SET STORAGE EXTERNAL;"
            "ALTER TABLE care_description ALTER descriptors SET STORAGE EXTERNAL;"
            "ALTER TABLE care_upload ALTER archive SET STORAGE EXTERNAL",
            migrations.RunSQL.noop,
        ),
    ]
