from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tracker", "0022_fill_notification_items")]
    operations = [
        migrations.AddField(
            model_name="project",
            name="languages",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
