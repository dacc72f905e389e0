"""People, projects and the names that items refer to."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest

from tracker.accounts.passwords import AdminResetForm
from tracker.admin.base import BaseAdmin
from tracker.forms.base import RememberingForm
from tracker.models import Label, Membership, Milestone, Project, User
from tracker.models.names import Named

# Access comes from project roles, so Django's groups and permissions would only mislead.
admin.site.unregister(Group)


class UserForm(RememberingForm, UserChangeForm[User]):
    pass


@admin.register(User)
class UserAdmin(BaseAdmin, auth_admin.UserAdmin[User]):
    form = UserForm
    change_password_form = AdminResetForm
    list_display = ("username", "display_name", "email", "is_active", "is_superuser", "last_login")
    list_filter = ("is_active", "is_superuser")
    readonly_fields = ("last_login", "date_joined")
    fieldsets = (
        (None, {"fields": ("username", "password")}),
        ("Person", {"fields": ("first_name", "last_name", "email", "wants_email")}),
        ("Access", {"fields": ("is_active", "is_superuser", "last_login", "date_joined")}),
    )
    actions = ("disconnect",)

    @admin.action(description="Disconnect from single sign-on")
    def disconnect(self, request: HttpRequest, people: QuerySet[User]) -> None:
        count = people.exclude(subject="").update(issuer="", subject="")
        self.message_user(request, f"Disconnected: {count}.")


@admin.register(Project)
class ProjectAdmin(BaseAdmin):
    list_display = ("key", "name", "is_public", "open_to_reports")
    list_filter = ("is_public",)
    exclude = ("templates", "languages")
    search_fields = ("key", "name")

    def get_readonly_fields(
        self, request: HttpRequest, obj: Project | None = None
    ) -> tuple[str, ...]:
        # Every link to one of its items has the key in it.
        return ("key",) if obj else ()


@admin.register(Membership)
class MembershipAdmin(BaseAdmin):
    list_display = ("user", "project", "role")
    list_filter = ("role", "project")
    search_fields = ("user__username",)
    autocomplete_fields = ("user", "project")


class NameAdmin(BaseAdmin):
    list_filter = list_select_related = ("project",)
    search_fields = ("name", "project__key")
    ordering = ("project__key", "name")

    def get_readonly_fields(
        self, request: HttpRequest, obj: Named | None = None
    ) -> tuple[str, ...]:
        # Its items would be left pointing into another project.
        return (*self.readonly_fields, *(["project"] if obj and obj.project_id else []))


@admin.register(Milestone)
class MilestoneAdmin(NameAdmin):
    list_display = ("name", "project", "due", "is_closed")
    readonly_fields = ("is_closed",)  # Its page also records when.


@admin.register(Label)
class LabelAdmin(NameAdmin):
    list_display = ("name", "project", "colour")
