from django.db import models

from search.tracking import TrackedModel, TrackedQuerySet


class Tracked(TrackedModel):
    objects = TrackedQuerySet.as_manager()

    class Meta:
        abstract = True
        base_manager_name = "objects"


class City(Tracked):
    name = models.CharField(max_length=100)
    country = models.CharField(max_length=3)
    population = models.IntegerField(default=0)


class Facility(Tracked):
    name = models.CharField(max_length=100)


class Hotel(Tracked):
    name = models.CharField(max_length=100)
    city = models.ForeignKey(City, models.SET_NULL, null=True)
    stars = models.IntegerField(default=3)
    rooms = models.IntegerField(default=10)
    price = models.DecimalField(max_digits=8, decimal_places=2, default=100)
    facilities = models.ManyToManyField(Facility)
    extras = models.JSONField(default=dict)


class Book(Tracked):
    code = models.CharField(primary_key=True, max_length=40)
    title = models.CharField(max_length=100)
    published = models.DateField(null=True)


class Voucher(Tracked):
    id = models.UUIDField(primary_key=True)
    value = models.IntegerField()
