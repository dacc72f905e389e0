from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RenameField("indexstate", "stamp", "revision"),
        migrations.AddField("indexstate", "snapshot", models.CharField(blank=True, max_length=100)),
        migrations.AddField("indexstate", "fed", models.PositiveBigIntegerField(default=0)),
        migrations.AddField(
            "indexstate", "fields_version", models.CharField(blank=True, max_length=10)
        ),
        migrations.AddField("pendingchange", "paths", models.TextField(blank=True)),
        migrations.CreateModel(
            name="FilePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("installation", models.CharField(max_length=10)),
                ("name", models.CharField(max_length=100)),
                ("following", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
            ],
            options={
                "indexes": [models.Index(fields=["installation", "name"], name="search_file")]
            },
        ),
    ]
