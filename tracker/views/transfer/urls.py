"""The URLs of importing and exporting."""

from django.urls import path

from tracker.views.transfer import exports, imports

urlpatterns = [
    path("import", imports.upload, name="import"),
    path("import/<uuid:pk>", imports.job_page, name="import-job"),
    path("import/<uuid:pk>/report", imports.report, name="import-report"),
    path("export", exports.download, name="export"),
]
