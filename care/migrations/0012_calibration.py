import django.db.models.deletion
from django.db import migrations, models

# A stamp that no camera has, so that workers describe these again, and read their crowns as they do.
FILL = """
UPDATE care_template SET camera_id = (SELECT camera_id FROM care_track WHERE id = source_id);
UPDATE care_description SET calibration = 'before' WHERE starts_with(version, 'default-');
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("care", "0011_door_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="description",
            name="calibration",
            field=models.CharField(blank=True, db_default="", default="", max_length=16),
        ),
        migrations.AddField(
            model_name="look",
            name="crown",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="site",
            name="calibration",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="template",
            name="camera",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="care.camera"
            ),
        ),
        migrations.AddField(
            model_name="template",
            name="crowns",
            field=models.BinaryField(null=True),
        ),
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
