from django.contrib import admin
from django.urls import include, path

from tracker.views.health import healthz

admin.autodiscover()

urlpatterns = [
    path("", include("tracker.views.search.urls")),
    path("", include("tracker.views.items.urls")),
    path("", include("tracker.views.accounts.urls")),
    path("", include("tracker.views.projects.urls")),
    path("", include("tracker.views.inbox.urls")),
    path("", include("tracker.views.transfer.urls")),
    path("", include("tracker.integrations.git.urls")),
    path("", include("tracker.integrations.webhooks.urls")),
    path("", include("tracker.integrations.oidc.urls")),
    path("", include("tracker.integrations.mcp.urls")),
    path("api/", include("tracker.api.urls")),
    path("healthz", healthz, name="healthz"),
    path("admin/", admin.site.urls),
]
