from django.urls import path
from django.views.generic import RedirectView

home = RedirectView.as_view(url="/")

urlpatterns = [
    path("sign-in", home, name="sign-in"),
    path("sign-out", home, name="sign-out"),
    path("account", home, name="account"),
    path("inbox", home, name="inbox"),
    path("projects", home, name="projects"),
    path("milestones", home, name="milestones"),
    path("people", home, name="people"),
    path("items/<str:key>/watch", home, name="watch"),
    path("demo/remove", home, name="demo-remove"),
]
