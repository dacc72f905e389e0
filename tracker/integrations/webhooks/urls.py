"""The addresses of the webhooks' pages."""

from django.urls import path

from tracker.integrations.webhooks import views

urlpatterns = [
    path("webhooks", views.webhooks, name="webhooks"),
    path("webhooks/new", views.edit, name="webhook-new"),
    path("webhooks/<int:pk>", views.log, name="webhook"),
    path("webhooks/<int:pk>/edit", views.edit, name="webhook-edit"),
    path("webhooks/<int:pk>/test", views.test, name="webhook-test"),
    path("webhooks/<int:pk>/delete", views.delete, name="webhook-delete"),
]
