from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.tokens import default_token_generator
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.generic import FormView

from tracker import limits
from tracker.accounts import throttle
from tracker.models import User
from tracker.notifications.outbox import post_letter
from tracker.permissions import require_superuser
from tracker.views.accounts.signing_in import soften_password_help
from tracker.views.requests import SignedInRequest, posted
from tracker.views.responses import form_page


class ChoosingPassword(SuccessMessageMixin[Any], FormView[Any]):
    success_message = "Your password has been changed, and other browsers are signed out."

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        soften_password_help(form, "new_password1", "new_password2")
        return form


class ChangePassword(ChoosingPassword, auth_views.PasswordChangeView):
    template_name = "accounts/password_change.html"
    success_url = reverse_lazy("account")


class ResetPassword(ChoosingPassword, auth_views.PasswordResetConfirmView):
    template_name = "accounts/password_reset.html"
    success_url = reverse_lazy("search")
    post_reset_login = True

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.can_sign_in else None

    def form_valid(self, form: Any) -> HttpResponse:
        return throttle.remember_browser(super().form_valid(form), form.user)


class ForgottenForm(forms.Form):
    email = forms.EmailField(label="E-mail address", widget=forms.EmailInput({"autofocus": True}))


def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request))
    if not (settings.EMAIL_ENABLED and form.is_valid()):
        return form_page(
            request, "accounts/password_forgotten.html", form, by_mail=settings.EMAIL_ENABLED
        )
    address = form.cleaned_data["email"]
    if throttle.spend(f"reset {address.lower()}", limits.RESET_MAILS):
        for user in User.objects.able_to_sign_in().filter(email__iexact=address):
            # From the settings, because a stranger chooses this request's Host header.
            link = settings.SITE_URL + _reset_path(user)
            subject = "Reset your Flyswat password"
            post_letter(user.email, subject, "mail/password_reset.txt", person=user, link=link)
    messages.info(request, f"If an account has the address {address}, a link is on its way.")
    return redirect("sign-in")


@login_required
@require_POST
@never_cache
def make_reset_link(request: SignedInRequest, pk: int) -> HttpResponse:
    require_superuser(request.user)
    person = get_object_or_404(User.objects.able_to_sign_in(), pk=pk)
    link = request.build_absolute_uri(_reset_path(person))
    return render(request, "accounts/reset_link.html", {"person": person, "link": link})


def _reset_path(user: User) -> str:
    token = default_token_generator.make_token(user)
    return reverse("password-reset", args=[urlsafe_base64_encode(b"%d" % user.pk), token])
