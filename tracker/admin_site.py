"""The Django admin site, which only superusers enter."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse


class SuperuserSite(admin.AdminSite):
    site_header = site_title = "Flyswat admin"
    index_title = "Everything in this tracker"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Sends people to the product's own sign-in page, which is throttled."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied("Only superusers can use the admin.")
        destination = request.GET.get("next", reverse("admin:index"))
        return redirect(reverse("sign-in", query={"next": destination}))


class AdminConfig(apps.SimpleAdminConfig):
    """Leaves loading the admin to `urls.py`, which most commands never need."""

    default_site = "tracker.admin_site.SuperuserSite"
