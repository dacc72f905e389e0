"""Forms that set a password. Whoever had the old one may have made API tokens, so those end too."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from tracker.models import ApiToken, User


def reset_path(user: User, token: str | None = None) -> str:
    token = token or default_token_generator.make_token(user)
    return reverse("password-reset", args=[urlsafe_base64_encode(b"%d" % user.pk), token])


def soften_password_help(form: forms.BaseForm, first: str, second: str) -> None:
    """One line in place of Django's list of rules. A password that breaks one is told which."""
    form.fields[first].help_text = "At least 8 characters, and hard to guess."
    form.fields[second].label = f"{form.fields[first].label} again"
    form.fields[second].help_text = ""


class ResetForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    keep_tokens = forms.BooleanField(
        label="Keep my API tokens",
        required=False,
        help_text="Otherwise they are revoked, and scripts that use them stop working.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        soften_password_help(self, "new_password1", "new_password2")
        self.revoked = 0
        if not (user and user.tokens.exists()):  # A mangled reset link names no user.
            del self.fields["keep_tokens"]

    def revokes_tokens(self) -> bool:
        return not self.cleaned_data.get("keep_tokens")

    @transaction.atomic
    def save(self, commit: bool = True) -> User:
        if self.revokes_tokens():
            self.revoked = self.user.tokens.all().delete()[0]
        return super().save(commit)


class ChangeForm(ResetForm, auth_forms.PasswordChangeForm):
    """A routine change should not stop someone's scripts, so here tokens are kept by default."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        if self.fields.pop("keep_tokens", None):
            self.fields["revoke_tokens"] = forms.BooleanField(
                label="Revoke my API tokens",
                required=False,
                help_text="Do so if someone else may have known your password.",
            )

    def revokes_tokens(self) -> bool:
        return bool(self.cleaned_data.get("revoke_tokens"))


class AdminResetForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password2"].help_text = "Saving also revokes this person’s API tokens."

    @transaction.atomic
    def save(self, commit: bool = True) -> Any:
        ApiToken.objects.filter(user=self.user.pk).delete()
        return super().save(commit)
