import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("care", "0009_health"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField(null=True)),
                ("everything", models.BooleanField()),
                ("by", models.CharField(max_length=160)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.RunSQL(
            "INSERT INTO care_erasure (everything, by, asked_at, error)"
            " SELECT false, 'the upgrade', now(), '' FROM care_site WHERE scrub_wanted",
            migrations.RunSQL.noop,
        ),
        migrations.RemoveField(
            model_name="site",
            name="scrub_wanted",
        ),
    ]
