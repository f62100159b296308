from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("care", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="camera",
            name="surroundings",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="exit",
            name="surroundings",
            field=models.JSONField(null=True),
        ),
    ]
