from django.urls import path

from tracker.views.inbox import inbox

urlpatterns = [
    path("inbox", inbox.inbox, name="inbox"),
    path("inbox/read", inbox.mark_read, name="inbox-read"),
    path("inbox/<int:pk>", inbox.open_notification, name="notification"),
    path("items/<key>/watch", inbox.watch, name="watch"),
]
