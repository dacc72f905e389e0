"""The addresses of single sign-on. They answer 404 until it is set up."""

from django.urls import path

from tracker.integrations.oidc import views

urlpatterns = [
    path("oidc/start", views.start, name="oidc-start"),
    path("oidc/callback", views.callback, name="oidc-callback"),
    path("oidc/connect", views.connect, name="oidc-connect"),
]
